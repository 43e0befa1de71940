import { open } from 'node:fs/promises';
import { setTimeout as pause } from 'node:timers/promises';
import {
  applyEvent,
  countWatchedRanks,
  createRunState,
  infoOf,
  isHubEvent,
  limits,
  refusalOf,
  truncate,
  type AgentMessage,
  type FromHub,
  type Refusal,
  type RunEnd,
  type RunState,
} from '@rankwatch/core';
import { keyForHost } from '../joining/keys.ts';
import type { ReportedRun, RunMessage } from '../uplink/uplink.ts';
import type { LaunchFolder, LaunchOrder, ViewerRequests } from './launch-folder.ts';
import type { Runner } from './runner.ts';

const READ_EVERY_MS = 250;

/** Generous, since the log travels through a shared file system. */
const STALE_AFTER_MS = 10_000;

const ERROR_END_BYTES = 1000;

export interface LaunchedRunOptions {
  order: LaunchOrder;
  runner: Runner;
  folder: LaunchFolder;
  send: (message: AgentMessage) => void;
}

/** Passes on the log that a launched `watch` writes, and what its runner says of it, until it is over. */
export class LaunchedRun implements ReportedRun {
  readonly sends = 'copy';
  readonly run: RunState;
  readonly #options: LaunchedRunOptions;
  /** Nothing while it is not known whether the `watch` was started. */
  #handle: string | undefined;
  /** The run must not end before its process has, and its last state in the queue is known. */
  #end: RunEnd | undefined;
  #grewAt: number | undefined;
  #changedAt = performance.now();
  #lookedAt = -Infinity;
  #stop: Promise<Refusal | null> | undefined;
  #requests: ViewerRequests = { focus: [], stacks: null };

  constructor(options: LaunchedRunOptions) {
    this.#options = options;
    this.run = createRunState(options.order.meta, '', true);
  }

  get isStale(): boolean {
    return !this.#end && performance.now() - (this.#grewAt ?? Infinity) > STALE_AFTER_MS;
  }

  obey(message: RunMessage): void {
    if (message.type === 'stacks')
      this.#request({ stacks: { step: message.step, ranks: message.ranks, askedAt: Date.now() } });
    else if (message.type === 'focus') this.#request({ focus: message.focus });
    else if (message.type === 'stop') void this.#cancel(message);
    else if (message.type === 'join') void this.#admit(message);
  }

  /** Resolves to whether it is known to have been started. */
  async read(): Promise<boolean> {
    const { folder } = this.#options;
    this.#handle ??= await folder.read('handle');
    for (const event of await folder.readLog()) {
      this.#grewAt = performance.now();
      if (event.type === 'ended') [this.#end, this.#changedAt] = [event.end, performance.now()];
      else if (!isHubEvent(event)) applyEvent(this.run, event);
    }
    return this.#handle !== undefined;
  }

  /** Resolves to whether it is over, and false if `signal` came first. */
  async monitor(signal: AbortSignal): Promise<boolean> {
    while (!(await this.#isOver())) {
      await this.read();
      await pause(READ_EVERY_MS);
      if (signal.aborted) return false;
    }
    await this.read();
    applyEvent(this.run, { type: 'ended', end: this.#end ?? (await this.#endInItsPlace()) });
    return true;
  }

  #request(requests: Partial<ViewerRequests>): void {
    const before = JSON.stringify(this.#requests);
    this.#requests = { ...this.#requests, ...requests };
    try {
      if (JSON.stringify(this.#requests) !== before) this.#options.folder.write('requests', this.#requests);
    } catch {
      // The folder has gone, and so has the run.
    }
  }

  async #admit({ run, host, tag }: FromHub<'join'>): Promise<void> {
    const runKey = await this.#options.folder.read('key');
    const key = runKey && keyForHost(runKey, host, tag);
    if (key) this.#options.send({ type: 'key', run, host, key });
  }

  /** A stop that comes again, after a new connection, is only answered again. */
  async #cancel({ run, order }: FromHub<'stop'>): Promise<void> {
    const { runner, folder, send } = this.#options;
    const cancel = async (): Promise<null> => {
      // Without its order, a `watch` that has yet to start cannot.
      if (this.#handle === undefined) await folder.withdrawOrder();
      else await runner.cancel(this.#handle);
      this.#changedAt = performance.now();
      applyEvent(this.run, { type: 'ending', by: 'stop' });
      return null;
    };
    const refusal = await (this.#stop ??= cancel().catch(refusalOf));
    if (refusal) this.#stop = undefined;
    send({ type: 'answer', run, order, refusal, isUnknown: false });
  }

  async #isOver(): Promise<boolean> {
    const { runner, folder, order } = this.#options;
    if (this.#handle === undefined) return !(await folder.hasOrder());
    const now = performance.now();
    if (now - this.#lookedAt < runner.lookEveryMs(now - this.#changedAt)) return false;
    this.#lookedAt = now;
    const { isOver = false, queue } = (await runner.look(this.#handle)) ?? {};
    if (queue && JSON.stringify(queue) !== JSON.stringify(this.run.queue)) {
      this.#changedAt = now;
      applyEvent(this.run, { type: 'queue', queue });
      const { account = null, partition = null } = order.spec.slurm ?? {};
      const job = {
        scheduler: 'slurm',
        id: queue.jobId,
        arrayIndex: null,
        name: order.meta.name,
        user: null,
        account,
        partition,
      };
      if (!this.run.job) applyEvent(this.run, { type: 'job', job });
    }
    return isOver;
  }

  /** The `watch` never started, or was killed. */
  async #endInItsPlace(): Promise<RunEnd> {
    const { runner, folder, order } = this.#options;
    const { queue, endedBy, steps } = this.run;
    const wasEnded = endedBy !== null || /^(CANCELLED|TIMEOUT|PREEMPTED|DEADLINE)$/.test(queue?.state ?? '');
    if (this.#handle === undefined) {
      this.#warn(
        `The agent was restarted and cannot find ${folder.path}, so whether the job was started, and how it ended, is unknown.`,
      );
    } else if (!wasEnded) {
      const file = runner.errorFileOf(order, this.#handle);
      const cause = await readEnd(file).catch(() => `There is no ${file}; every node must see that folder.`);
      this.#warn(
        `The job ended${queue ? ` as ${queue.state}` : ''} with no word from its watch. ${cause}`.trim(),
      );
    }
    const outcome = wasEnded ? 'aborted' : 'failed';
    for (const step of steps.values())
      if (step.outcome === null)
        applyEvent(this.run, {
          type: 'step',
          step: { ...infoOf(step), outcome, watchedRanks: countWatchedRanks(step) },
        });
    return { outcome, exitCode: 1, endedAt: Date.now() };
  }

  #warn(text: string): void {
    applyEvent(this.run, {
      type: 'warning',
      warning: { rank: null, text: truncate(text, limits.textLength) },
    });
  }
}

async function readEnd(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const position = Math.max(0, (await handle.stat()).size - ERROR_END_BYTES);
    const { buffer, bytesRead } = await handle.read({ position, length: ERROR_END_BYTES });
    return buffer.toString('utf8', 0, bytesRead).replace(/\s+/g, ' ');
  } finally {
    await handle.close();
  }
}
