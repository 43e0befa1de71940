/** What a one-sided call waits for: the holder of a lock in its way, or a peer that has not done its part of an epoch. */
import { remember } from '../collections/memo.ts';
import type { Epoch } from '../model/detail.ts';
import { ANY, type Operation } from '../model/operation.ts';
import type { Observation } from './observation.ts';
import type { RankTables } from './tables.ts';

export interface Obstacle {
  rank: number;
  /** The waiting rank's own. */
  epoch: Epoch;
  /** The lock that is in its way. */
  held?: Epoch;
}

interface Holder {
  rank: number;
  held: Epoch;
}

const isOpen = ({ opened, closed }: Epoch): boolean => opened > closed;
const isLock = ({ kind }: Epoch): boolean => kind === 'shared-lock' || kind === 'exclusive-lock';
const overlap = (a: number | null, b: number | null): boolean => a === b || a === ANY || b === ANY;

export class WindowWaits {
  readonly #observation: Observation;
  /** The locks of ranks that are not themselves in a call on them, by window and target. */
  #held: Map<string, Map<number, Holder[]>> | undefined;

  constructor(observation: Observation) {
    this.#observation = observation;
  }

  /** The open epochs that the call may have to finish. */
  epochsOf({ detail }: RankTables, { kind, comm, peer }: Operation): Epoch[] {
    return detail.epochs.filter(
      (epoch) =>
        isOpen(epoch) &&
        epoch.window === comm &&
        (epoch.kind === 'exposure') === (kind === 'exposure') &&
        overlap(epoch.peer, peer),
    );
  }

  obstaclesTo(tables: RankTables, operation: Operation): Obstacle[] {
    const { rank } = tables.detail;
    return this.epochsOf(tables, operation).flatMap((epoch) =>
      isLock(epoch) ? this.#holdersAgainst(rank, epoch) : this.#laggard(rank, epoch),
    );
  }

  /** One is enough to explain the wait, and keeps a thousand waiters on a thousand holders linear. */
  #holdersAgainst(rank: number, epoch: Epoch): Obstacle[] {
    const targets = (this.#held ??= this.#indexLocks()).get(epoch.window);
    const lists =
      epoch.peer === ANY
        ? [...(targets?.values() ?? [])]
        : [epoch.peer, ANY].map((peer) => targets?.get(peer) ?? []);
    for (const holders of lists) {
      const holder = holders.find(
        (each) => each.rank !== rank && [each.held.kind, epoch.kind].includes('exclusive-lock'),
      );
      if (holder) return [{ ...holder, epoch }];
    }
    return [];
  }

  /** An access needs its target to have posted as often, and an exposure its origin to have completed as often. */
  #laggard(rank: number, epoch: Epoch): Obstacle[] {
    const theirs = this.#observation.tables(epoch.peer)?.detail;
    if (!theirs || theirs.gaps.includes('epochs-overflow')) return [];
    const wanted = epoch.kind === 'access' ? 'exposure' : 'access';
    const match = theirs.epochs.find(
      ({ window, kind, peer }) => window === epoch.window && kind === wanted && peer === rank,
    );
    const isInCall =
      epoch.kind === 'exposure' &&
      theirs.threads.some(
        ({ state, operations }) => state !== 'outside' && operations[0]?.call === 'MPI_Win_complete',
      );
    const done = (epoch.kind === 'access' || isInCall ? match?.opened : match?.closed) ?? 0;
    return done < epoch.opened ? [{ rank: epoch.peer, epoch }] : [];
  }

  #indexLocks(): Map<string, Map<number, Holder[]>> {
    const windows = new Map<string, Map<number, Holder[]>>();
    for (const rank of this.#observation.ranksWhere(({ epochs }) => epochs.length > 0)) {
      const tables = this.#observation.tables(rank);
      if (!tables) continue;
      const calls = tables.detail.threads.flatMap(({ state, operations }) =>
        state === 'outside' ? [] : operations,
      );
      const sought = new Set(
        calls.filter(({ kind }) => kind === 'one-sided').flatMap((call) => this.epochsOf(tables, call)),
      );
      for (const held of tables.detail.epochs.filter(
        (epoch) => isLock(epoch) && isOpen(epoch) && !sought.has(epoch),
      ))
        remember(
          remember(windows, held.window, () => new Map<number, Holder[]>()),
          held.peer,
          () => [],
        ).push({ rank, held });
    }
    return windows;
  }
}
