import { ANY, isSend, type WaitingThread } from '@rankwatch/core';
import type { SegmentTables, SegmentThread } from '@rankwatch/native';
import type { WatchedTables } from './describe.ts';
import { probesSince } from './poll-watch.ts';

type Counters = Pick<SegmentThread, 'version' | 'polls' | 'emptyProbes'>;

/** What each thread of a rank has been doing, while the rank as a whole may keep moving. It reads only summaries. */
export class ThreadWatch {
  readonly #seen = new Map<number, { thread: SegmentThread; sinceMs: number }>();
  /** As they were in the last round of activity. */
  #before = new Map<number, Counters>();
  #lookedAtMs = -Infinity;

  look(threads: readonly SegmentThread[], clockMs: number): void {
    for (const thread of threads) {
      const known = this.#seen.get(thread.tid);
      if (thread.tid === 0) continue;
      if (thread.polls > (known?.thread.polls ?? Infinity) || takesAnySender(thread))
        this.#lookedAtMs = clockMs;
      this.#seen.set(thread.tid, {
        thread,
        sinceMs: known?.thread.version === thread.version ? known.sinceMs : clockMs,
      });
    }
    if (this.#seen.size <= threads.length && !threads.some(({ tid }) => tid === 0)) return;
    for (const tid of this.#seen.keys())
      if (!threads.some((each) => each.tid === tid)) this.#seen.delete(tid);
  }

  /** Since that time it has polled in vain or waited for any sender, or has waited all along for what may be a message. */
  isLooking(sinceMs: number): boolean {
    const mayReceive = ({ operations }: SegmentThread): boolean =>
      operations.some(({ kind }) => kind === 'receive' || kind === 'probe' || kind === 'requests');
    return this.#lookedAtMs >= sinceMs || this.#waiting(sinceMs).some(mayReceive);
  }

  waitingThreads(rank: number, sinceMs: number): WaitingThread[] {
    return this.#waiting(sinceMs)
      .filter((thread) => !takesAnySender(thread))
      .map((thread) => ({ rank, tid: thread.tid, version: thread.version, peer: onlyPeerOf(thread) }));
  }

  endRound(): void {
    this.#before = new Map([...this.#seen].map(([tid, { thread }]) => [tid, thread]));
  }

  /** With the probes that were made since the last round, and as awaited also the requests that were tested since. */
  sinceLastRound(tables: SegmentTables): WatchedTables {
    const versions = new Map(tables.threads.map(({ tid, version }) => [tid, version]));
    return {
      ...tables,
      threads: tables.threads.map((thread) => ({
        ...thread,
        probes: probesSince(thread, (this.#before.get(thread.tid) ?? thread).emptyProbes),
      })),
      requests: tables.requests.map((request) => {
        const { mark } = request;
        const before = mark && this.#before.get(mark.tid);
        const hasMoved = before && versions.get(mark.tid) !== before.version;
        return hasMoved && mark.version >= before.version ? { ...request, awaitedBy: mark.tid } : request;
      }),
    };
  }

  #waiting(sinceMs: number): SegmentThread[] {
    return [...this.#seen.values()]
      .filter(
        (seen) =>
          seen.sinceMs <= sinceMs && (seen.thread.state === 'blocked' || seen.thread.state === 'polling'),
      )
      .map(({ thread }) => thread);
  }
}

function takesAnySender({ state, operations: [operation] }: SegmentThread): boolean {
  return state === 'blocked' && operation?.peer === ANY && operation.kind !== 'one-sided';
}

function onlyPeerOf({ state, operations: [operation, second] }: SegmentThread): number | null {
  if (state !== 'blocked' || !operation || second || operation.tag === null) return null;
  const isMessage = isSend(operation) || ['receive', 'probe', 'requests'].includes(operation.kind);
  return isMessage ? operation.peer : null;
}
