import { hostname } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { messageOf, type EndedBy, type Fact, type RunMeta } from '@rankwatch/core';
import { loadSegmentReader, nativePath, openDeathWatch, type DeathWatch } from '@rankwatch/native';
import { statusOf, type ProcessId } from '../host/processes.ts';
import { claimRunFolder, openUserFolder, removeRunFolder, type RunPlace } from '../segments/folder.ts';
import { createSourceLines } from '../sites/source-lines.ts';
import { RunFeed } from '../uplink/run-feed.ts';
import type { ReportedRun, RunOrder } from '../uplink/uplink.ts';
import { withProbe } from './probe-environment.ts';
import { Sampler } from './sampler.ts';
import type { Depth } from './table-schedule.ts';

/** A longer step means that the agent itself was suspended, and most likely the job with it. */
const LONGEST_STEP_MS = 1000;
const WAIT_FOR_LINES_MS = 500;

export interface WatchedRunOptions {
  meta: RunMeta;
  place: Omit<RunPlace, 'runId'>;
  version: string;
  nativeFolder: string;
  /** Sends what is new in the feed to the hubs. */
  flush: () => void;
  onClosed: () => void;
  onOrder: (order: RunOrder) => void;
}

/** One run on this host. Whatever goes wrong in here becomes a warning, and never stops the job. */
export class WatchedRun implements ReportedRun {
  readonly diagnosedBy = 'hub';
  readonly feed: RunFeed;
  /** The environment to start the job in: with the probe, unless it cannot be had. */
  readonly environment = process.env;
  /** Nothing where it cannot be had. */
  readonly folder: string | undefined;
  /** Another agent on this host watches the run already. */
  readonly isDuplicate: boolean = false;
  readonly #options: WatchedRunOptions;
  readonly #lines = createSourceLines();
  #sampler: Sampler | undefined;
  #deaths: DeathWatch | undefined;
  #isSampling = true;
  #lastSampleAt = performance.now();

  constructor(options: WatchedRunOptions) {
    const { meta, place, version, nativeFolder } = options;
    this.#options = options;
    this.feed = new RunFeed(meta);
    this.feed.mayBeResumed = place.isAdoptable;
    try {
      const probe = nativePath(nativeFolder, 'librankwatch-probe.so');
      const reader = loadSegmentReader(nativeFolder);
      this.folder = claimRunFolder(openUserFolder(), { runId: meta.id, ...place });
      this.isDuplicate = this.folder === undefined;
      if (this.folder === undefined) return;
      this.#deaths = openDeathWatch(nativeFolder, this.folder);
      this.#sampler = new Sampler({
        version,
        folder: this.folder,
        reader,
        lines: this.#lines,
        deaths: this.#deaths,
        feed: this.feed,
      });
      this.environment = withProbe(process.env, probe, this.folder);
    } catch (error) {
      this.#warn(`The job runs without the probe on ${hostname()}: ${messageOf(error)}.`);
    }
  }

  get hasLivingRank(): boolean {
    return this.processes().some((each) => statusOf(each) !== 'gone');
  }

  sample(depth: Depth, focus: ReadonlySet<number> = new Set()): void {
    if (!this.#isSampling) return;
    const now = performance.now();
    const stepMs = Math.min(Math.round(now - this.#lastSampleAt), LONGEST_STEP_MS);
    this.#lastSampleAt = now;
    if (!this.#sampler?.isSuspended) this.feed.own.clockMs += stepMs;
    try {
      this.#sampler?.sample(depth, focus);
    } catch (error) {
      this.#warn(`The job is no longer watched: ${messageOf(error)}.`);
      this.feed.own.forgetRanks();
      this.#isSampling = false;
    }
  }

  obey(order: RunOrder): void {
    if (order.type === 'observe') this.sample('round');
    else if (order.type !== 'stacks') this.#options.onOrder(order);
    else if (this.#isSampling) this.#sampler?.takeStacks(order.ranks, this.#options.flush);
  }

  report(fact: Fact): void {
    this.feed.addFact(fact);
    this.#options.flush();
  }

  /** Gathers every rank's tables, and keeps that as the run's last state: what follows is only the launcher's clean-up. */
  freeze(by: EndedBy | null): void {
    this.sample('final');
    this.#isSampling = false;
    if (by !== null) this.report({ type: 'ending', by });
  }

  async finish(end: Extract<Fact, { type: 'ended' | 'share-ended' }> | null): Promise<void> {
    this.sample('final');
    await Promise.race([this.#lines.settled(), pause(WAIT_FOR_LINES_MS, undefined, { ref: false })]);
    this.sample('final');
    this.#isSampling = false;
    if (end) this.feed.addFact(end);
    this.#options.flush();
  }

  /** Every process that has a segment in this run, whether or not it counts as a rank. */
  processes(): ProcessId[] {
    return this.#sampler?.processes() ?? [];
  }

  /** Leaves the segments for the next agent. */
  handOver(): void {
    this.#isSampling = false;
    this.#lines.close();
    this.#deaths?.close();
    this.#options.onClosed();
  }

  close(): void {
    this.handOver();
    this.#sampler?.close();
    if (this.folder !== undefined) removeRunFolder(this.folder);
  }

  #warn(text: string): void {
    this.feed.addFact({ type: 'warning', warning: { rank: null, text } });
  }
}
