import { capitalize, isInsideMpi, limits, nameRanks, truncate, type RankState } from '@rankwatch/core';
import type { SegmentReader } from '@rankwatch/native';
import type { ProcessId } from '../host/processes.ts';
import { createSocketSurvey } from '../host/sockets.ts';
import { ALONE, RankTracker } from '../ranks/rank-tracker.ts';
import { Roster } from '../ranks/roster.ts';
import { listSegmentFiles, SegmentFile } from '../segments/segment-file.ts';
import type { SourceLines } from '../sites/source-lines.ts';
import type { RunFeed } from '../uplink/run-feed.ts';

/** Waits shorter than this are ordinary, and not worth a rank's tables. */
const TABLES_AFTER_MS = 500;
/** A wait's first seconds decide a proof, so the rank is looked at on every sample. Later, only this often. */
const CLOSE_WATCH_MS = 10_000;
const SLOW_WATCH_EVERY_MS = 2000;
const FOCUS_EVERY_MS = 500;

/** `routine` follows the schedule above, `round` takes every rank that waits, and `final` every rank. */
export type Depth = 'routine' | 'round' | 'final';

export interface SamplerOptions {
  folder: string;
  reader: SegmentReader;
  lines: SourceLines;
  feed: RunFeed;
}

/** Reads a run's folder of segments into its feed: a summary of every rank, and tables only where they matter. */
export class Sampler {
  readonly #options: SamplerOptions;
  readonly #trackers = new Map<string, RankTracker>();
  readonly #roster = new Roster();
  readonly #lookedAtMs = new WeakMap<RankTracker, number>();
  readonly #warnedOf = new WeakSet<RankTracker>();
  #announced = '';
  #hasWarnedOfOtherJob = false;

  constructor(options: SamplerOptions) {
    this.#options = options;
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
    for (const tracker of this.#trackers.values()) tracker.sample(feed.own.clockMs, mustKnowStatus);
    const others = this.#roster.update([...this.#trackers.values()]);
    this.#announceWorld();

    const sockets = createSocketSurvey();
    for (const [rank, tracker] of this.#roster.members) {
      let summary = tracker.summary(rank);
      if (this.#isDue(tracker, summary.state, depth, focus.has(rank))) {
        this.#lookedAtMs.set(tracker, feed.own.clockMs);
        const detail = tracker.detail(feed.own.clockMs, sockets, depth !== 'final' && !focus.has(rank));
        if (detail?.rank === rank) feed.own.putDetail(detail);
        summary = tracker.summary(rank);
      }
      feed.own.putSummary(summary);
    }
    this.#warnOfUnwatched(others);
    this.#dismiss(others);
  }

  close(): void {
    for (const { file } of this.#trackers.values()) file.remove();
    this.#trackers.clear();
  }

  /** Returns whether there were new segments. */
  #discover(): boolean {
    const { folder, reader, lines, feed } = this.#options;
    const names = listSegmentFiles(folder).filter((name) => !this.#trackers.has(name));
    for (const name of names) {
      const tracker = new RankTracker(new SegmentFile(folder, name, reader), lines);
      tracker.sample(feed.own.clockMs);
      this.#trackers.set(name, tracker);
    }
    return names.length > 0;
  }

  #isDue(tracker: RankTracker, state: RankState, depth: Depth, isOnScreen: boolean): boolean {
    const { meta, own } = this.#options.feed;
    const { clockMs } = own;
    const quietMs = tracker.quietMs(clockMs);
    const sinceLookMs = clockMs - (this.#lookedAtMs.get(tracker) ?? -Infinity);
    const isHeld = isInsideMpi(state) || state === 'finished' || state === 'died';
    if (depth === 'final' || (depth === 'round' && isHeld)) return true;
    if (isOnScreen && sinceLookMs >= FOCUS_EVERY_MS) return true;
    if (quietMs < (isHeld ? TABLES_AFTER_MS : meta.stallAfterMs / 2)) return false;
    return (isHeld && quietMs < CLOSE_WATCH_MS) || sinceLookMs >= SLOW_WATCH_EVERY_MS;
  }

  #announceWorld(): void {
    const { index, size, members, world } = this.#roster;
    const library = [...members.values()].find(({ segment }) => segment?.library)?.segment?.library ?? '';
    if (index === 0 || this.#announced === `${index} ${library} ${world}`) return;
    this.#announced = `${index} ${library} ${world}`;
    this.#options.feed.addFact({
      type: 'world',
      index,
      size,
      library,
      ...(world !== null && { key: world }),
    });
  }

  /** Once for each rank, and in one warning for the ranks that share a reason. */
  #warnOfUnwatched(others: RankTracker[]): void {
    const ranksByReason = new Map<string, number[]>();
    const isNews = (tracker: RankTracker): boolean =>
      tracker.unwatchedReason !== undefined && !this.#warnedOf.has(tracker);
    for (const [rank, tracker] of [...this.#roster.members].filter(([, member]) => isNews(member))) {
      const reason = tracker.unwatchedReason ?? '';
      ranksByReason.set(reason, [...(ranksByReason.get(reason) ?? []), rank]);
      this.#warnedOf.add(tracker);
    }
    for (const [reason, ranks] of ranksByReason) {
      // In the same words on every host, so that the run has it once.
      if (reason.startsWith(ALONE)) {
        this.#warn(null, `${capitalize(reason)}.`);
        continue;
      }
      const [only = null] = ranks.length === 1 ? ranks : [];
      this.#warn(
        only,
        `${capitalize(nameRanks(ranks))} ${only === null ? 'are' : 'is'} not watched: ${reason}.`,
      );
    }
    for (const tracker of others.filter(isNews)) {
      this.#warnedOf.add(tracker);
      this.#warn(
        null,
        `${tracker.segment?.program ?? `The process behind ${tracker.file.name}`} is not watched: ${tracker.unwatchedReason}.`,
      );
    }
  }

  /** A process that is no rank of the followed job is forgotten, and its segment removed, once it has ended. */
  #dismiss(others: RankTracker[]): void {
    for (const tracker of others) {
      if (tracker.status === 'gone') {
        tracker.file.remove();
        this.#trackers.delete(tracker.file.name);
      } else if (tracker.segment?.phase === 'running' && tracker.place && !this.#hasWarnedOfOtherJob) {
        this.#hasWarnedOfOtherJob = true;
        const text = `${tracker.segment.program} (pid ${tracker.segment.pid}) belongs to a second MPI job, which is not watched while the first one runs. Give each job a watch of its own.`;
        this.#warn(null, text);
      }
    }
  }

  #warn(rank: number | null, text: string): void {
    this.#options.feed.addFact({
      type: 'warning',
      warning: { rank, text: truncate(text, limits.textLength) },
    });
  }
}
