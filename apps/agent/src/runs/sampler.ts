import type { DeathWatch, SegmentReader, SegmentSummary } from '@rankwatch/native';
import { Knocks } from '../host/knocks.ts';
import { createMachineWatch } from '../host/machine-watch.ts';
import type { ProcessId } from '../host/processes.ts';
import { createSocketSurvey } from '../host/sockets.ts';
import { RankTracker } from '../ranks/rank-tracker.ts';
import { Roster } from '../ranks/roster.ts';
import { listSegmentFiles, SegmentFile } from '../segments/segment-file.ts';
import type { SourceLines } from '../sites/source-lines.ts';
import { nameCalls } from '../stacks/name-calls.ts';
import { takeStack } from '../stacks/take-stack.ts';
import type { RunFeed } from '../uplink/run-feed.ts';
import { Coverage } from './coverage.ts';
import { SamplePace } from './sample-pace.ts';
import { TableSchedule, type Depth } from './table-schedule.ts';

export interface SamplerOptions {
  version: string;
  folder: string;
  reader: SegmentReader;
  lines: SourceLines;
  deaths: DeathWatch;
  feed: RunFeed;
}

/** Reads a run's folder of segments into its feed: a summary of every rank, and tables only where they matter. */
export class Sampler {
  readonly #options: SamplerOptions;
  readonly #trackers = new Map<string, RankTracker>();
  readonly #roster = new Roster();
  readonly #knocks = new Knocks();
  readonly #watchMachine: ReturnType<typeof createMachineWatch>;
  readonly #pace: SamplePace;
  readonly #schedule: TableSchedule;
  readonly #coverage: Coverage;
  readonly #stacksUnderWay = new Set<RankTracker>();
  #announced = '';

  constructor(options: SamplerOptions) {
    this.#options = options;
    this.#pace = new SamplePace(options.feed.meta.stallAfterMs);
    this.#schedule = new TableSchedule(options.feed.meta.stallAfterMs, this.#pace);
    this.#watchMachine = createMachineWatch(options.version);
    this.#coverage = new Coverage(options.feed);
  }

  /** Every rank that lives is stopped, as when a batch system suspends the job. */
  get isSuspended(): boolean {
    const living = [...this.#roster.members.values()].filter(({ status }) => status !== 'gone');
    return living.length > 0 && living.every(({ status }) => status === 'stopped');
  }

  processes(): ProcessId[] {
    this.#discover();
    return [...this.#trackers.values()].flatMap((tracker) => tracker.process ?? []);
  }

  sample(depth: Depth, focus: ReadonlySet<number>): void {
    const { feed } = this.#options;
    // A newcomer may start the next job, which it can only if the last one's ranks are known to have ended.
    const mustKnowStatus = this.#discover() || depth !== 'routine';
    const resting = this.#resting(mustKnowStatus, focus);
    for (const tracker of this.#trackers.values())
      if (!resting.has(tracker)) tracker.sample(feed.own.clockMs, mustKnowStatus);
    const others = this.#roster.update([...this.#trackers.values()]);
    this.#announceWorld();

    const { clockMs } = feed.own;
    const moment = { clockMs, survey: createSocketSurvey(), knocks: this.#knocks };
    let longestWaitMs = 0;
    for (const [rank, tracker] of this.#roster.members) {
      if (tracker.isInsideMpi) longestWaitMs = Math.max(longestWaitMs, tracker.quietMs(clockMs));
      if (resting.has(tracker)) continue;
      let summary = tracker.summary(rank);
      if (this.#schedule.isDue(tracker, summary, clockMs, depth, focus.has(rank))) {
        const detail = tracker.detail(moment, depth === 'final' || focus.has(rank));
        if (detail?.rank === rank) feed.own.putDetail(detail);
        this.#schedule.noteLook(tracker, clockMs, detail);
        summary = tracker.summary(rank);
      }
      feed.own.putSummary(summary);
    }
    const machine = this.#watchMachine(clockMs, longestWaitMs);
    if (machine) feed.own.putMachine(machine);
    this.#coverage.check(this.#roster.members, others);
    this.#coverage.checkLoading(this.#options.folder);
    this.#dismiss(others);
  }

  /** Of those ranks that are on this host. `onTaken` is called as each is put into the feed. */
  takeStacks(ranks: readonly number[], onTaken: () => void): void {
    for (const rank of ranks) {
      const tracker = this.#roster.members.get(rank);
      if (tracker && tracker.status !== 'gone' && !this.#stacksUnderWay.has(tracker))
        void this.#takeStack(rank, tracker).then(onTaken);
    }
  }

  close(): void {
    for (const { file } of this.#trackers.values()) file.remove();
    this.#trackers.clear();
  }

  #resting(mustKnowStatus: boolean, focus: ReadonlySet<number>): Set<RankTracker> {
    const resting = new Set<RankTracker>();
    const { clockMs } = this.#options.feed.own;
    this.#pace.beginSample(this.#roster.members.size);
    for (const [rank, tracker] of mustKnowStatus ? [] : this.#roster.members)
      if (!focus.has(rank) && this.#pace.mayRest(tracker.hasMoved, tracker.quietMs(clockMs)))
        resting.add(tracker);
    return resting;
  }

  async #takeStack(rank: number, tracker: RankTracker): Promise<void> {
    const { own } = this.#options.feed;
    const { process } = tracker;
    let { ops } = tracker;
    let before: SegmentSummary | undefined;
    this.#stacksUnderWay.add(tracker);
    const taken = process
      ? await takeStack(process, () => {
          tracker.isHeld = true;
          ({ ops } = tracker);
          before = tracker.file.summary();
        })
      : { threads: [], problem: 'the agent cannot see its process' };
    tracker.isHeld = false;
    this.#stacksUnderWay.delete(tracker);
    if (this.#roster.members.get(rank) !== tracker) return;
    const threads = nameCalls(taken.threads, before, tracker.file.summary());
    own.putStack({ rank, ops: Math.max(0, ops), clockMs: own.clockMs, ...taken, threads });
  }

  /** Returns whether there were new segments. */
  #discover(): boolean {
    const { folder, reader, lines, deaths, feed } = this.#options;
    const names = listSegmentFiles(folder).filter((name) => !this.#trackers.has(name));
    for (const name of names) {
      const tracker = new RankTracker(new SegmentFile(folder, name, reader), lines, deaths);
      tracker.sample(feed.own.clockMs);
      this.#trackers.set(name, tracker);
    }
    return names.length > 0;
  }

  #announceWorld(): void {
    const { index, size, members, world } = this.#roster;
    const library = [...members.values()].find(({ segment }) => segment?.library)?.segment?.library ?? '';
    if (index === 0 || this.#announced === `${index} ${library} ${world}`) return;
    this.#announced = `${index} ${library} ${world}`;
    this.#schedule.reset();
    this.#options.feed.addFact({
      type: 'world',
      index,
      size,
      library,
      ...(world !== null && { key: world }),
    });
  }

  /** A process that is no rank of the followed job is forgotten, and its segment removed, once it has ended. */
  #dismiss(others: RankTracker[]): void {
    for (const { file } of others.filter(({ status }) => status === 'gone')) {
      file.remove();
      this.#trackers.delete(file.name);
    }
  }
}
