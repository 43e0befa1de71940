import { FOLLOWED_RANKS, isInsideMpi, limits, type RankDetail, type RankSummary } from '@rankwatch/core';
import type { RankTracker } from '../ranks/rank-tracker.ts';
import type { Member } from '../ranks/roster.ts';
import { CLOSE_WATCH_MS, type SamplePace } from './sample-pace.ts';

/** After a wait's first seconds, its rank's tables are read only this often. */
const SLOW_WATCH_EVERY_MS = 2000;
const FOCUS_EVERY_MS = 500;

/** `routine` follows the schedule above, `round` takes every rank that waits, and `final` every rank. */
export type Depth = 'routine' | 'round' | 'final';

/** Decides whose tables are worth reading now. */
export class TableSchedule {
  readonly #pace: SamplePace;
  readonly #looks = new WeakMap<
    Member,
    { clockMs: number; connectionChanges: number | undefined; hasQueues: boolean }
  >();
  /** The libraries and settings that some rank's tables have told. */
  readonly #setups = new Set<number>();

  constructor(pace: SamplePace) {
    this.#pace = pace;
  }

  isDue(
    tracker: RankTracker,
    { state, setup }: RankSummary,
    clockMs: number,
    depth: Depth,
    isOnScreen: boolean,
  ): boolean {
    const quietMs = tracker.quietMs(clockMs);
    const look = this.#looks.get(tracker);
    const sinceLookMs = clockMs - (look?.clockMs ?? -Infinity);
    const isHeld = isInsideMpi(state) || state === 'finished' || state === 'died';
    if (depth === 'final' || (depth === 'round' && isHeld)) return true;
    if (tracker.hasNewBlockage && quietMs >= this.#pace.stallAfterMs / 2) return true;
    if (isOnScreen && sinceLookMs >= FOCUS_EVERY_MS) return true;
    // In a job small enough to be on screen, each rank's connections are joined to the others' even while they all run.
    const { size = Infinity, phase, connectionChanges } = tracker.segment ?? {};
    const hasNewPeers =
      size <= limits.focusedRanks && phase === 'running' && connectionChanges !== look?.connectionChanges;
    // The history has room for all of a small job's queues, and a stall reads best beside how they ran before it.
    const isCharted = size <= FOLLOWED_RANKS && look?.hasQueues;
    const isFollowed = !this.#pace.isThrifty && (hasNewPeers || isCharted);
    const hasNewSetup = setup !== 0 && !this.#setups.has(setup);
    // Not while the job starts, when the processors are busiest and its connections are still being made.
    if ((hasNewSetup || (isFollowed && sinceLookMs >= SLOW_WATCH_EVERY_MS)) && clockMs >= SLOW_WATCH_EVERY_MS)
      return true;
    if (quietMs < (isHeld ? this.#pace.tablesAfterMs : this.#pace.stallAfterMs / 2)) return false;
    const everyMs =
      this.#pace.isSettled(quietMs) && state !== 'died'
        ? this.#pace.settledTablesMs(quietMs)
        : SLOW_WATCH_EVERY_MS;
    return (isHeld && quietMs < CLOSE_WATCH_MS) || sinceLookMs >= everyMs;
  }

  /** Somebody who has asked for a job to be watched gets its last tables whole, and the connections of a small one as it runs. */
  isWantedWhole(size: number, depth: Depth, isMoving: boolean): boolean {
    if (this.#pace.isThrifty) return false;
    return depth === 'final' ? size <= limits.storedDetails : isMoving && size <= limits.focusedRanks;
  }

  /** Negative for a rank that has had none. */
  lastLookMs(member: Member): number {
    return this.#looks.get(member)?.clockMs ?? -1;
  }

  noteLook(tracker: RankTracker, clockMs: number, told: RankDetail | undefined): void {
    const { segment } = tracker;
    const before = this.#looks.get(tracker);
    const connectionChanges = told ? segment?.connectionChanges : before?.connectionChanges;
    const hasQueues = Boolean(told ? told.queues?.length : before?.hasQueues);
    this.#looks.set(tracker, { clockMs, connectionChanges, hasQueues });
    if (told && segment) this.#setups.add(segment.setup);
  }
}
