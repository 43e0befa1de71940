import type { CompletionQueue } from '@rankwatch/core';
import type { SegmentProgress } from '@rankwatch/native';

const UNPOLLED_AFTER_MS = 1000;
/** A library may poll a queue that is seldom used only in some of its rounds. */
const SKIPPED_AFTER_ROUNDS = 1000;

export interface Activity {
  ops: number;
  /** How often the library's progress loop has run in all of the rank's threads. Read before the queues were. */
  rounds: number;
}

interface Watched {
  polls: number;
  sinceMs: number;
  hasRisen: boolean;
  /** From a later look than `sinceMs`, so that none of the rounds after it can have polled the queue. */
  rounds?: number;
}

/** Returns a function that says of each queue whether anything polls it, while the rank's operation counter stays as it is. */
export function createQueueWatch(): (
  queues: CompletionQueue[] | null,
  activity: Activity,
  clockMs: number,
) => CompletionQueue[] | null {
  let watched = { ops: -1, queues: [] as Watched[] };
  return (queues, { ops, rounds }, clockMs) => {
    const before = watched.ops === ops ? watched.queues : [];
    const now = (queues ?? []).map(({ polls }, index): Watched => {
      const earlier = before[index];
      if (earlier?.polls !== polls) return { polls, sinceMs: clockMs, hasRisen: earlier !== undefined };
      return clockMs > earlier.sinceMs ? { rounds, ...earlier } : earlier;
    });
    watched = { ops, queues: now };
    return (
      queues?.map((queue, index) => {
        const { sinceMs = clockMs, hasRisen = false, rounds: roundsThen = rounds } = now[index] ?? {};
        const isIdle = clockMs - sinceMs >= UNPOLLED_AFTER_MS;
        const isSkipped = isIdle && rounds - roundsThen >= SKIPPED_AFTER_ROUNDS;
        return { ...queue, isPolled: isIdle ? false : hasRisen || null, isSkipped };
      }) ?? null
    );
  };
}

/** Leaves out the counts that rise for as long as a rank spins. */
export function gistOfProgress({ queues, callbacks }: SegmentProgress): unknown {
  return [
    queues?.map(({ posted, completed, errors, isPolled, isSkipped }) => [
      posted,
      completed,
      errors,
      isPolled,
      isSkipped,
    ]),
    callbacks?.map(({ registered }) => registered),
  ];
}
