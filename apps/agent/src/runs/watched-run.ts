import { setTimeout as pause } from 'node:timers/promises';
import { messageOf, type EndedBy, type Fact, type RunMeta } from '@rankwatch/core';
import { loadSegmentReader, nativePath } from '@rankwatch/native';
import type { ProcessId } from '../host/processes.ts';
import { createRunFolder, openUserFolder, removeRunFolder } from '../segments/folder.ts';
import { createSourceLines } from '../sites/source-lines.ts';
import { RunFeed } from '../uplink/run-feed.ts';
import type { ReportedRun } from '../uplink/uplink.ts';
import { withProbe } from './probe-environment.ts';
import { Sampler, type Depth } from './sampler.ts';

/** A longer step means that the agent itself was suspended, and most likely the job with it. */
const LONGEST_STEP_MS = 1000;
const WAIT_FOR_LINES_MS = 500;

export interface WatchedRunOptions {
  meta: RunMeta;
  nativeFolder: string;
  environment: NodeJS.ProcessEnv;
  /** Sends what is new in the feed to the hubs. */
  flush: () => void;
  onStopRequest: (person: string) => void;
}

/** One run on this host. Whatever goes wrong in here becomes a warning, and never stops the job. */
export class WatchedRun implements ReportedRun {
  readonly feed: RunFeed;
  /** The environment to start the job in: with the probe, unless it cannot be had. */
  readonly environment: NodeJS.ProcessEnv;
  readonly requestStop: (person: string) => void;
  readonly #flush: () => void;
  readonly #lines = createSourceLines();
  #folder: string | undefined;
  #sampler: Sampler | undefined;
  #isSampling = true;
  #lastSampleAt = performance.now();

  constructor({ meta, nativeFolder, environment, flush, onStopRequest }: WatchedRunOptions) {
    this.feed = new RunFeed(meta);
    this.environment = environment;
    this.requestStop = onStopRequest;
    this.#flush = flush;
    try {
      const probe = nativePath(nativeFolder, 'librankwatch-probe.so');
      const reader = loadSegmentReader(nativeFolder);
      this.#folder = createRunFolder(openUserFolder(), meta.id);
      this.#sampler = new Sampler({ folder: this.#folder, reader, lines: this.#lines, feed: this.feed });
      this.environment = withProbe(environment, probe, this.#folder);
    } catch (error) {
      this.#warn(`The job runs without the probe: ${messageOf(error)}.`);
    }
  }

  sample(depth: Depth, focus: ReadonlySet<number> = new Set()): void {
    if (!this.#isSampling) return;
    const now = performance.now();
    const stepMs = Math.min(Math.round(now - this.#lastSampleAt), LONGEST_STEP_MS);
    this.#lastSampleAt = now;
    if (!this.#sampler?.isSuspended) this.feed.clockMs += stepMs;
    try {
      this.#sampler?.sample(depth, focus);
    } catch (error) {
      this.#warn(`The job is no longer watched: ${messageOf(error)}.`);
      this.feed.forgetRanks();
      this.#isSampling = false;
    }
  }

  observe(): void {
    this.sample('round');
  }

  report(fact: Fact): void {
    this.feed.addFact(fact);
    this.#flush();
  }

  /** Gathers every rank's tables, and keeps that as the run's last state: what follows is only the launcher's clean-up. */
  freeze(by: EndedBy | null): void {
    this.sample('final');
    this.#isSampling = false;
    if (by !== null) this.report({ type: 'ending', by });
  }

  async finish(end: Extract<Fact, { type: 'ended' | 'share-ended' }>): Promise<void> {
    this.sample('final');
    await Promise.race([this.#lines.settled(), pause(WAIT_FOR_LINES_MS, undefined, { ref: false })]);
    this.sample('final');
    this.#isSampling = false;
    this.report(end);
  }

  /** Every process that has a segment in this run, whether or not it counts as a rank. */
  processes(): ProcessId[] {
    return this.#sampler?.processes() ?? [];
  }

  close(): void {
    this.#isSampling = false;
    this.#lines.close();
    this.#sampler?.close();
    if (this.#folder !== undefined) removeRunFolder(this.#folder);
  }

  #warn(text: string): void {
    this.feed.addFact({ type: 'warning', warning: { rank: null, text } });
  }
}
