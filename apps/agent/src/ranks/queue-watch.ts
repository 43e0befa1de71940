import type { CompletionQueue } from '@rankwatch/core';

const UNPOLLED_AFTER_MS = 1000;

/** Returns a function that says of each queue whether anything polls it, while the rank's operation counter stays as it is. */
export function createQueueWatch(): (
  queues: CompletionQueue[] | null,
  ops: number,
  clockMs: number,
) => CompletionQueue[] | null {
  let watched = { ops: -1, queues: [] as { polls: number; sinceMs: number; hasRisen: boolean }[] };
  return (queues, ops, clockMs) => {
    const before = watched.ops === ops ? watched.queues : [];
    const now = (queues ?? []).map(({ polls }, index) => {
      const earlier = before[index];
      return earlier?.polls === polls
        ? earlier
        : { polls, sinceMs: clockMs, hasRisen: earlier !== undefined };
    });
    watched = { ops, queues: now };
    return (
      queues?.map((queue, index) => {
        const { sinceMs = clockMs, hasRisen = false } = now[index] ?? {};
        return { ...queue, isPolled: clockMs - sinceMs >= UNPOLLED_AFTER_MS ? false : hasRisen || null };
      }) ?? null
    );
  };
}
