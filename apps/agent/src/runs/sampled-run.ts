import { setTimeout as pause } from 'node:timers/promises';
import {
  messageOf,
  unpackRanks,
  type Activity,
  type RunMeta,
  type RunState,
  type FoldedReading,
  type StepRanks,
} from '@rankwatch/core';
import { statusOf, type ProcessId } from '../host/processes.ts';
import { createSourceLines } from '../sites/source-lines.ts';
import type { ReportedRun, RunMessage } from '../uplink/uplink.ts';
import { HostReport } from './host-report.ts';
import type { SamplePace } from './sample-pace.ts';
import { Sampler, type Focus, type RankSource } from './sampler.ts';
import type { Depth } from './table-schedule.ts';

/** A sample that is this much later than planned means that the agent itself was suspended, and most likely the job with it. */
const LONGEST_DELAY_MS = 750;
const WAIT_FOR_LINES_MS = 500;

export interface SampledRunOptions {
  meta: RunMeta;
  host: string;
  version: string;
  /** Sends what is new in the report. */
  flush: () => void;
  onMessage: (message: RunMessage) => void;
}

/** One run on this host. Whatever goes wrong in here becomes a warning, and never stops the job. */
export class SampledRun implements ReportedRun {
  readonly sends = 'report';
  readonly report: HostReport;
  readonly run: RunState;
  readonly flush: () => void;
  /** How long after the last sample the next is wanted. */
  restMs = 0;
  readonly #options: SampledRunOptions;
  readonly #lines = createSourceLines();
  #sampler: Sampler | undefined;
  #isSampling = true;
  #focus: Focus = new Map();
  #lastSampleAt = performance.now();

  constructor(options: SampledRunOptions) {
    this.#options = options;
    this.report = new HostReport(options.meta, options.host);
    this.run = this.report.run;
    this.flush = options.flush;
  }

  get answers(): Map<string, Activity> {
    return this.report.answers;
  }

  get readings(): Map<string, FoldedReading> {
    return this.report.readings;
  }

  get hasLivingRank(): boolean {
    return this.processes().some((each) => statusOf(each) !== 'gone');
  }

  sample(depth: Depth, withinMs = Infinity): void {
    if (!this.#isSampling) return;
    const now = performance.now();
    const elapsedMs = Math.min(Math.round(now - this.#lastSampleAt), this.restMs + LONGEST_DELAY_MS);
    this.report.putHost(this.report.clockMs + elapsedMs);
    this.#lastSampleAt = now;
    try {
      this.restMs = this.#sampler?.sample(depth, this.#focus, now + withinMs) ?? 0;
    } catch (error) {
      this.report.warn(`The job is no longer watched: ${messageOf(error)}.`);
      this.report.forgetRanks();
      this.#endSampling();
    }
  }

  obey(message: RunMessage): void {
    if (message.type === 'observe') this.sample('round');
    else if (message.type === 'activity') this.#sampler?.askForActivity(message.step, message.request);
    else if (message.type === 'pull') this.report.pull(message);
    else if (message.type === 'focus') this.#look(message.focus);
    else if (message.type !== 'stacks') this.#options.onMessage(message);
    else if (this.#isSampling)
      this.#sampler?.takeStacks(message.step, unpackRanks(message.ranks), this.flush);
  }

  /** Gathers every rank's tables, and keeps that as the run's last state: what follows is only the launcher's clean-up. */
  freeze(): void {
    this.sample('final');
    if (this.#isSampling) this.#sampler?.readLastTime();
    this.#endSampling();
    this.flush();
  }

  /** The same, once the source lines of the ranks' last calls have come. */
  async finish(): Promise<void> {
    this.sample('final');
    await Promise.race([this.#lines.settled(), pause(WAIT_FOR_LINES_MS, undefined, { ref: false })]);
    this.freeze();
  }

  /** Every process that has a segment in this run, whether or not it counts as a rank. */
  processes(): ProcessId[] {
    return this.#sampler?.processes() ?? [];
  }

  /** Removes the segments. */
  close(): void {
    this.stopSampling();
    this.#sampler?.close();
  }

  /** Somebody looks at some of its ranks. */
  protected get isOnScreen(): boolean {
    return this.#focus.size + this.report.listed.size > 0;
  }

  protected startSampling(source: RankSource, pace: SamplePace): void {
    const { version } = this.#options;
    this.#sampler = new Sampler({ version, source, pace, lines: this.#lines, report: this.report });
  }

  protected stopSampling(): void {
    this.#endSampling();
    this.#lines.close();
  }

  #look(focus: StepRanks[]): void {
    const ranksBy = (isWanted: boolean): Focus =>
      new Map(
        focus
          .filter(({ isListed = false }) => isListed === isWanted)
          .map(({ step, ranks }) => [step, new Set(unpackRanks(ranks))]),
      );
    this.#focus = ranksBy(false);
    this.report.listed = ranksBy(true);
  }

  #endSampling(): void {
    this.#isSampling = false;
    this.#sampler?.stopTiming();
  }
}
