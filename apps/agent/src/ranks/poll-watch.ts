import type { SegmentThread } from '@rankwatch/native';

/** A thread that has not polled for this long, nor for a few of its own intervals, has gone on to other work. */
const GIVEN_UP_AFTER_MS = 2000;
const INTERVALS_OF_GRACE = 3;

interface Polling {
  version: number;
  polls: number;
  lastMs: number;
  longestIntervalMs: number;
}

/**
 * The probe reads no clock, so a thread whose last call was an empty test stays `polling` in the segment.
 * Returns a function that corrects such a thread to `outside` once it has stopped polling.
 */
export function createPollWatch(): <Thread extends SegmentThread>(thread: Thread, clockMs: number) => Thread {
  const threads = new Map<number, Polling>();
  return (thread, clockMs) => {
    const { tid, version, polls } = thread;
    const known = threads.get(tid);
    if (thread.state !== 'polling') {
      threads.delete(tid);
      return thread;
    }
    if (known?.version !== version) {
      threads.set(tid, { version, polls, lastMs: clockMs, longestIntervalMs: 0 });
      return thread;
    }
    if (known.polls !== polls) {
      known.longestIntervalMs = Math.max(known.longestIntervalMs, clockMs - known.lastMs);
      known.polls = polls;
      known.lastMs = clockMs;
    }
    const patienceMs = Math.max(GIVEN_UP_AFTER_MS, INTERVALS_OF_GRACE * known.longestIntervalMs);
    return clockMs - known.lastMs < patienceMs ? thread : { ...thread, state: 'outside' };
  };
}
