import { open, rm } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import { limits, messageOf, truncate, type Fact, type Queue } from '@rankwatch/core';
import { isEnd } from '../uplink/news.ts';
import { RunFeed } from '../uplink/run-feed.ts';
import type { ReportedRun, RunOrder } from '../uplink/uplink.ts';
import { readStatus, writeWishes, type JobOrder, type JobStatus, type Wishes } from './job-folder.ts';
import type { Runner } from './runner.ts';

const READ_EVERY_MS = 250;
/** Generous, since the status travels through a shared file system. */
const STALE_AFTER_MS = 10_000;
const LOG_END_BYTES = 1000;

/** Passes on what a job's own `watch` writes, and what its runner says of it, until it is over. */
export class FollowedJob implements ReportedRun {
  readonly diagnosedBy = 'sender';
  readonly feed: RunFeed;
  readonly #order: JobOrder;
  readonly #runner: Runner;
  /** Nothing where the job's folder has gone. */
  readonly #handle: string | undefined;
  /** The run must not end before the job has, and its last state in the queue is known. */
  readonly #heldBack: Fact[] = [];
  #status: JobStatus | undefined;
  #takenSeq = 0;
  #queue: Queue | undefined;
  #beatAt = 0;
  #changedAt = performance.now();
  #lookedAt = -Infinity;
  #wasStopped = false;
  #wishes: Wishes = { focus: [], stacks: [], stacksAskedAt: 0 };

  constructor(order: JobOrder, runner: Runner, handle: string | undefined) {
    this.#order = order;
    this.#runner = runner;
    this.#handle = handle;
    this.feed = new RunFeed(order.meta);
    this.feed.mayBeResumed = true;
  }

  obey(order: RunOrder): void {
    if (order.type === 'stacks') this.#wish({ stacks: order.ranks, stacksAskedAt: Date.now() });
    if (order.type === 'focus') this.#wish({ focus: order.ranks });
    if (order.type !== 'stop' || this.#handle === undefined) return;
    this.#runner.cancel(this.#handle).then(
      () => {
        this.#wasStopped = true;
        this.#changedAt = performance.now();
        this.feed.addFact({ type: 'ending', by: 'stop' });
      },
      (error: unknown) => this.#warn(`The job could not be cancelled: ${messageOf(error)}`),
    );
  }

  /** Resolves to whether the job is over, and false if `signal` came first. */
  async follow(signal: AbortSignal): Promise<boolean> {
    while (!(await this.#isOver())) {
      await this.#read();
      await pause(READ_EVERY_MS);
      if (signal.aborted) return false;
    }
    await this.#read();
    for (const fact of this.#heldBack) this.feed.addFact(fact);
    if (!this.#status?.isOver) await this.#endInItsPlace();
    return true;
  }

  /** Only once the hub has stored the end: until then, the next agent would need these files. */
  removeFiles(): Promise<void> {
    return rm(this.#runner.folderOf(this.#order), { recursive: true, force: true });
  }

  #wish(wishes: Partial<Wishes>): void {
    const before = JSON.stringify(this.#wishes);
    this.#wishes = { ...this.#wishes, ...wishes };
    try {
      if (JSON.stringify(this.#wishes) !== before)
        writeWishes(this.#runner.folderOf(this.#order), this.#wishes);
    } catch {
      // The job's folder has gone, and so has the job.
    }
  }

  async #isOver(): Promise<boolean> {
    if (this.#handle === undefined) return true;
    const now = performance.now();
    if (now - this.#lookedAt < this.#runner.patienceMs(now - this.#changedAt)) return false;
    this.#lookedAt = now;
    const { isOver = false, queue } = (await this.#runner.look(this.#handle)) ?? {};
    if (queue && JSON.stringify(queue) !== JSON.stringify(this.#queue)) {
      this.#queue = queue;
      this.#changedAt = now;
      this.feed.addFact({ type: 'queue', ...queue });
    }
    return isOver;
  }

  async #read(): Promise<void> {
    const status = await readStatus(this.#runner.folderOf(this.#order));
    const now = performance.now();
    if (!status || status.beat === this.#status?.beat) {
      const isStale = now - this.#beatAt > STALE_AFTER_MS && !this.#status?.isOver;
      if (isStale) for (const host of this.feed.relayed.values()) host.silent = true;
      return;
    }
    if (status.isOver !== this.#status?.isOver) this.#changedAt = now;
    this.#status = status;
    this.#beatAt = now;
    for (const fact of status.facts.slice(Math.max(0, this.#takenSeq + 1 - status.seq))) {
      if (isEnd(fact)) this.#heldBack.push(fact);
      else this.feed.addFact(fact);
    }
    this.#takenSeq = status.seq + status.facts.length - 1;
    for (const host of status.hosts) this.feed.relay(host.name, host).silent = host.silent;
    // The run's time, for its chart. This host may be no part of the job.
    this.feed.own.clockMs = status.hosts[0]?.clockMs ?? 0;
    if (status.output) this.feed.putOutput(status.output);
    this.feed.ticket = status.ticket;
  }

  /** The `watch` never started, or was killed. */
  async #endInItsPlace(): Promise<void> {
    const wasEnded =
      this.#wasStopped || /^(CANCELLED|TIMEOUT|PREEMPTED|DEADLINE)$/.test(this.#queue?.state ?? '');
    if (this.#handle === undefined) {
      this.#warn(
        `The agent was restarted and cannot find ${this.#runner.folderOf(this.#order)}, so how the job ended is unknown.`,
      );
    } else if (!wasEnded) {
      const log = this.#runner.logOf(this.#order, this.#handle);
      const state = this.#queue ? ` as ${this.#queue.state}` : '';
      const cause = await readEnd(log).catch(() => `There is no ${log}; every node must see that folder.`);
      this.#warn(`The job ended${state} with no word from its watch. ${cause}`.trim());
    }
    this.feed.addFact({
      type: 'ended',
      end: { outcome: wasEnded ? 'aborted' : 'failed', exitCode: 1, endedAt: Date.now() },
    });
  }

  #warn(text: string): void {
    this.feed.addFact({ type: 'warning', warning: { rank: null, text: truncate(text, limits.textLength) } });
  }
}

async function readEnd(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const position = Math.max(0, (await handle.stat()).size - LOG_END_BYTES);
    const { buffer, bytesRead } = await handle.read({ position, length: LOG_END_BYTES });
    return buffer.toString('utf8', 0, bytesRead).replace(/\s+/g, ' ');
  } finally {
    await handle.close();
  }
}
