import type { DeathWatch, SegmentReader } from '@rankwatch/native';
import { createMachineWatch } from '../host/machine-watch.ts';
import type { ProcessId } from '../host/processes.ts';
import { ReachabilityChecks } from '../host/reachability.ts';
import { createSocketSurvey } from '../host/sockets.ts';
import { RankTracker } from '../ranks/rank-tracker.ts';
import { Roster, type Member } from '../ranks/roster.ts';
import { listSegmentFiles, SegmentFile } from '../segments/segment-file.ts';
import type { SourceLines } from '../sites/source-lines.ts';
import { Coverage } from './coverage.ts';
import type { HostReport } from './host-report.ts';
import { SamplePace } from './sample-pace.ts';
import { StepSampler } from './step-sampler.ts';
import type { Depth } from './table-schedule.ts';
import { UnreachedSearch } from './unreached-search.ts';

export interface SamplerOptions {
  version: string;
  folder: string;
  reader: SegmentReader;
  lines: SourceLines;
  deaths: DeathWatch;
  report: HostReport;
  /** The agent was there before the run's first process. */
  isFirst: boolean;
  /** Makes the folder again if somebody has removed it, and returns whether it had to. */
  restoreFolder: () => boolean;
}

/** The ranks on somebody's screen, by step. */
export type Focus = ReadonlyMap<string, ReadonlySet<number>>;

const NO_RANKS: ReadonlySet<number> = new Set();

/** Reads a run's folder of segments into its report, and sorts the processes into steps. */
export class Sampler {
  readonly #options: SamplerOptions;
  readonly #trackers = new Map<string, RankTracker>();
  readonly #roster = new Roster();
  readonly #steps = new Map<string, StepSampler>();
  readonly #reachability = new ReachabilityChecks();
  readonly #watchMachine: ReturnType<typeof createMachineWatch>;
  readonly #pace: SamplePace;
  readonly #coverage: Coverage;
  readonly #unreached: UnreachedSearch;

  constructor(options: SamplerOptions) {
    this.#options = options;
    this.#pace = new SamplePace(options.report.run.meta.stallAfterMs);
    this.#watchMachine = createMachineWatch(options.version);
    this.#coverage = new Coverage(options.report);
    this.#unreached = new UnreachedSearch(
      options.folder,
      options.report.run.meta.stallAfterMs,
      options.isFirst,
    );
  }

  processes(): ProcessId[] {
    this.#discover();
    return [...this.#trackers.values()].flatMap((tracker) => tracker.process ?? []);
  }

  sample(depth: Depth, focus: Focus): void {
    const { report, folder } = this.#options;
    const { clockMs } = report;
    if (this.#options.restoreFolder()) this.#unreached.noteFolderLost(clockMs);
    // A newcomer may start the next step of its name, which it can only if the last one's ranks are known to have ended.
    const mustKnowStatus = this.#discover() || depth !== 'routine';
    const resting = this.#resting(mustKnowStatus, focus);
    let longestWaitMs = 0;
    for (const tracker of this.#trackers.values()) {
      if (!resting.has(tracker)) tracker.sample(clockMs, mustKnowStatus);
      if (tracker.isInsideMpi) longestWaitMs = Math.max(longestWaitMs, tracker.quietMs(clockMs));
    }
    const trackers = [...this.#trackers.values()];
    const unplaced = this.#roster.update([...trackers, ...this.#unreached.sample(clockMs, trackers)]);
    const others = unplaced.filter((member) => !member.isUnreached);

    const moment = { clockMs, survey: createSocketSurvey(), reachability: this.#reachability };
    for (const step of this.#roster.steps) {
      const sampler = this.#steps.get(step.id) ?? new StepSampler(step, report, this.#pace);
      this.#steps.set(step.id, sampler);
      const hasEnded = sampler.sample(moment, depth, focus.get(step.id) ?? NO_RANKS, resting);
      this.#coverage.checkStep(step);
      if (!hasEnded) continue;
      this.#roster.steps.delete(step);
      this.#steps.delete(step.id);
      this.#forget([...step.members.values()]);
    }
    const machine = this.#watchMachine(clockMs, longestWaitMs);
    if (machine) report.putHost(clockMs, machine);
    this.#coverage.checkOthers(others);
    this.#coverage.checkLoading(folder);
    this.#forget(unplaced.filter(({ status, isUnreached }) => isUnreached || status === 'gone'));
  }

  takeStacks(step: string, ranks: readonly number[], onTaken: () => void): void {
    this.#steps.get(step)?.takeStacks(ranks, onTaken);
  }

  close(): void {
    this.#forget([...this.#trackers.values()]);
  }

  #resting(mustKnowStatus: boolean, focus: Focus): Set<RankTracker> {
    const resting = new Set<RankTracker>();
    const { clockMs } = this.#options.report;
    this.#pace.beginSample(this.#trackers.size);
    for (const { id, members } of mustKnowStatus ? [] : this.#roster.steps)
      for (const [rank, tracker] of members)
        if (
          !tracker.isUnreached &&
          tracker.status !== 'gone' &&
          !focus.get(id)?.has(rank) &&
          this.#pace.mayRest(tracker.hasMoved, tracker.quietMs(clockMs))
        )
          resting.add(tracker);
    return resting;
  }

  /** Returns whether there were new segments. */
  #discover(): boolean {
    const { folder, reader, lines, deaths, report } = this.#options;
    const names = listSegmentFiles(folder).filter((name) => !this.#trackers.has(name));
    for (const name of names) {
      const tracker = new RankTracker(new SegmentFile(folder, name, reader), lines, deaths);
      tracker.sample(report.clockMs);
      this.#trackers.set(name, tracker);
    }
    return names.length > 0;
  }

  #forget(members: Member[]): void {
    for (const member of members) {
      member.file?.remove();
      if (member.isUnreached) this.#unreached.forget(member);
      else this.#trackers.delete(member.file.name);
    }
  }
}
