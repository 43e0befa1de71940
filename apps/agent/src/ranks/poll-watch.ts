import { ANY, groupBy, limits, type Operation } from '@rankwatch/core';
import type { SegmentTables, SegmentThread } from '@rankwatch/native';

/** A thread that has not polled for this long, nor for a few of its own intervals, has gone on to other work. */
const GIVEN_UP_AFTER_MS = 2000;
const INTERVALS_OF_GRACE = 3;
/** After this many, a loop has most likely shown every probe that it makes. */
const PROBES_OF_A_LOOP = 2 * limits.probesPerThread;

type Polled = Pick<SegmentThread, 'tid' | 'state' | 'version' | 'polls' | 'emptyProbes'>;

interface Polling {
  version: number;
  polls: number;
  firstMs: number;
  lastMs: number;
  longestIntervalMs: number;
  /** Its count of empty probes at the last two checkpoints. Each comes twice as long into the wait as the one before. */
  checkpoint: { atMs: number; emptyProbes: number; emptyProbesBefore: number };
}

/** The probe reads no clock, so only this can tell what a thread still polls from what it polled once. */
export class PollWatch {
  readonly #threads = new Map<number, Polling>();

  /** A thread whose last call was an empty test stays `polling` in the segment. Once it has stopped, it is `outside`. */
  correct<Thread extends Polled>(thread: Thread, clockMs: number): Thread {
    const { tid, version, polls, emptyProbes } = thread;
    const known = this.#threads.get(tid);
    if (thread.state !== 'polling') {
      this.#threads.delete(tid);
      return thread;
    }
    if (known?.version !== version) {
      const checkpoint = { atMs: clockMs, emptyProbes, emptyProbesBefore: emptyProbes };
      const times = { firstMs: clockMs, lastMs: clockMs, longestIntervalMs: 0 };
      this.#threads.set(tid, { version, polls, checkpoint, ...times });
      return thread;
    }
    if (known.polls !== polls) {
      known.longestIntervalMs = Math.max(known.longestIntervalMs, clockMs - known.lastMs);
      known.polls = polls;
      known.lastMs = clockMs;
    }
    const patienceMs = Math.max(GIVEN_UP_AFTER_MS, INTERVALS_OF_GRACE * known.longestIntervalMs);
    const { checkpoint, firstMs } = known;
    if (clockMs - checkpoint.atMs >= Math.max(patienceMs, checkpoint.atMs - firstMs))
      known.checkpoint = { atMs: clockMs, emptyProbes, emptyProbesBefore: checkpoint.emptyProbes };
    return clockMs - known.lastMs < patienceMs ? thread : { ...thread, state: 'outside' };
  }

  /** The probes that the thread keeps making are those after this many of its empty ones. */
  probesAfter({ tid, emptyProbes }: Polled): number {
    return this.#threads.get(tid)?.checkpoint.emptyProbesBefore ?? emptyProbes;
  }

  /** It changes when those probes may have, and seldom otherwise. */
  gistOfProbes(thread: Polled): number {
    return Math.min(thread.emptyProbes, this.probesAfter(thread) + PROBES_OF_A_LOOP);
  }
}

/** A loop that fills the thread's table most likely asks every rank in turn, and the table has only the last few. */
export function probesSince(
  { probes }: Pick<SegmentTables['threads'][number], 'probes'>,
  emptyProbes: number,
): Operation[] {
  const made = probes.filter((probe) => probe.emptyProbes > emptyProbes).map(({ operation }) => operation);
  const shown = made.length < limits.probesPerThread ? made : made.map((probe) => ({ ...probe, peer: ANY }));
  return [...groupBy(shown, ({ comm, peer, tag }) => `${comm} ${peer} ${tag}`).values()].flatMap((alike) =>
    alike.slice(0, 1),
  );
}
