import { hostname } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { messageOf, unpackRanks, type RunMeta, type RunState } from '@rankwatch/core';
import { loadSegmentReader, nativePath, openDeathWatch, type DeathWatch } from '@rankwatch/native';
import { statusOf, type ProcessId } from '../host/processes.ts';
import {
  claimRunFolder,
  openUserFolder,
  removeRunFolder,
  restoreRunFolder,
  type RunPlace,
} from '../segments/folder.ts';
import { createSourceLines } from '../sites/source-lines.ts';
import { HostReport } from './host-report.ts';
import type { ReportedRun, RunMessage } from '../uplink/uplink.ts';
import { withProbe } from './probe-environment.ts';
import { Sampler, type Focus } from './sampler.ts';
import type { Depth } from './table-schedule.ts';

/** A longer gap between samples means that the agent itself was suspended, and most likely the job with it. */
const LONGEST_GAP_MS = 1000;
const WAIT_FOR_LINES_MS = 500;

export interface WatchedRunOptions {
  meta: RunMeta;
  place: Omit<RunPlace, 'runId'>;
  host: string;
  version: string;
  nativeFolder: string;
  /** Sends what is new in the report. */
  flush: () => void;
  onClosed: () => void;
  onMessage: (message: RunMessage) => void;
  onOpened?: () => void;
}

/** One run on this host. Whatever goes wrong in here becomes a warning, and never stops the job. */
export class WatchedRun implements ReportedRun {
  readonly sends = 'report';
  readonly report: HostReport;
  readonly run: RunState;
  readonly flush: () => void;
  readonly onOpened: () => void;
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
  #focus: Focus = new Map();
  #lastSampleAt = performance.now();

  constructor(options: WatchedRunOptions) {
    const { meta, place, version, nativeFolder } = options;
    this.#options = options;
    this.report = new HostReport(meta, options.host);
    this.run = this.report.run;
    this.flush = options.flush;
    this.onOpened = options.onOpened ?? (() => {});
    try {
      const probe = nativePath(nativeFolder, 'librankwatch-probe.so');
      const reader = loadSegmentReader(nativeFolder);
      const folder = claimRunFolder(openUserFolder(), { runId: meta.id, ...place });
      this.folder = folder;
      this.isDuplicate = folder === undefined;
      if (folder === undefined) return;
      this.#deaths = openDeathWatch(nativeFolder, folder);
      this.#sampler = new Sampler({
        version,
        folder,
        reader,
        lines: this.#lines,
        deaths: this.#deaths,
        report: this.report,
        isFirst: !place.isAdoptable,
        restoreFolder: () => restoreRunFolder({ runId: meta.id, ...place }, folder),
      });
      this.environment = withProbe(process.env, probe, folder);
    } catch (error) {
      this.report.warn(`The job runs without the probe on ${hostname()}: ${messageOf(error)}.`);
    }
  }

  get hasLivingRank(): boolean {
    return this.processes().some((each) => statusOf(each) !== 'gone');
  }

  sample(depth: Depth): void {
    if (!this.#isSampling) return;
    const now = performance.now();
    this.report.putHost(this.report.clockMs + Math.min(Math.round(now - this.#lastSampleAt), LONGEST_GAP_MS));
    this.#lastSampleAt = now;
    try {
      this.#sampler?.sample(depth, this.#focus);
    } catch (error) {
      this.report.warn(`The job is no longer watched: ${messageOf(error)}.`);
      this.report.forgetRanks();
      this.#isSampling = false;
    }
  }

  obey(message: RunMessage): void {
    if (message.type === 'observe') this.sample('round');
    else if (message.type === 'focus')
      this.#focus = new Map(message.focus.map(({ step, ranks }) => [step, new Set(unpackRanks(ranks))]));
    else if (message.type !== 'stacks') this.#options.onMessage(message);
    else if (this.#isSampling)
      this.#sampler?.takeStacks(message.step, unpackRanks(message.ranks), this.flush);
  }

  /** Gathers every rank's tables, and keeps that as the run's last state: what follows is only the launcher's clean-up. */
  freeze(): void {
    this.sample('final');
    this.#isSampling = false;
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
}
