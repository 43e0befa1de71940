import { closeSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { limits, remember } from '@rankwatch/core';
import type { Arrival } from '@rankwatch/native';
import type { HandedRank } from './handed-segment.ts';
import type { HeldRanks, Offer } from './held-ranks.ts';
import type { Inspectors } from './inspectors.ts';
import type { TimeShares } from './time-shares.ts';

const RETRY_MS = 100;

export interface AdmissionOptions {
  ranks: HeldRanks;
  inspectors: Inspectors | undefined;
  shares: TimeShares;
  onAdmitted: (rank: HandedRank) => void;
}

/** Takes in the ranks that arrive, each within its user's share of time. */
export class Admission {
  readonly #options: AdmissionOptions;
  readonly #waiting = new Map<number, Arrival[]>();

  constructor(options: AdmissionOptions) {
    this.#options = options;
  }

  /** Returns false, and closes its descriptors, if its user has too many ranks. */
  offer(arrival: Arrival): boolean {
    const { uid, segment, connection } = arrival;
    const waiting = remember(this.#waiting, uid, () => []);
    if (this.#options.ranks.countOf(uid) + waiting.length >= limits.site.ranksPerUser) {
      [segment, connection].forEach(closeSync);
      return false;
    }
    if (waiting.push(arrival) === 1) this.#admitWaiting(uid, waiting);
    return true;
  }

  /** Finds the ranks that were running before this agent, or that a full backlog turned away. */
  async search(): Promise<void> {
    for (const found of this.#options.inspectors?.findUnknown() ?? []) {
      for (const offer of found) this.#admit(offer);
      await nextTurn();
    }
  }

  #admitWaiting(uid: number, waiting: Arrival[]): void {
    const { shares, inspectors } = this.#options;
    for (let next; shares.leftMs(uid) > 0 && (next = waiting.shift());) {
      const arrival = next;
      shares.charge(uid, () =>
        this.#admit({ ...arrival, inspected: inspectors?.inspect(arrival.connection, arrival) }),
      );
    }
    if (waiting.length > 0) setTimeout(() => this.#admitWaiting(uid, waiting), RETRY_MS).unref();
  }

  #admit(offer: Offer): void {
    const rank = this.#options.ranks.take(offer);
    if (rank) this.#options.onAdmitted(rank);
  }
}
