import type { RankSummary } from '@rankwatch/core';
import { statusOf } from '../host/processes.ts';
import type { Place } from '../segments/segment.ts';
import type { ProcessStatus } from './describe.ts';
import type { Launched } from './launched.ts';
import { NO_CALL } from './rank-tracker.ts';

/** A rank that has no segment: it is still starting, or runs MPI without the probe. It has no tables, so no proof rests on it. */
export class UnreachedRank {
  readonly isUnreached = true;
  readonly hasEnteredInit = false;
  readonly hasFailed = false;
  readonly file = undefined;
  readonly ops = 0;
  readonly place: Place;
  process: Launched;
  status: ProcessStatus = 'alive';
  /** Its stack is being taken, which stops it for a moment. */
  isHeld = false;
  /** Set once it is known to run MPI without the probe. */
  unwatchedProgram: string | undefined;
  unwatchedReason: string | undefined;
  /** When it was first seen to have MPI. */
  mpiSinceMs: number | undefined;
  readonly #sinceMs: number;

  constructor(process: Launched, sinceMs: number) {
    this.place = { world: process.world, rank: process.rank, size: process.size };
    this.process = process;
    this.#sinceMs = sinceMs;
  }

  sample(): void {
    if (!this.isHeld) this.status = statusOf(this.process);
  }

  /** Nothing tells how it ended, or what it ran between two looks, so it is never said to have died. */
  summary(rank: number): RankSummary {
    const isUnwatched = this.unwatchedProgram !== undefined || this.status === 'gone';
    const state = isUnwatched ? 'unwatched' : this.status === 'stopped' ? 'stopped' : 'starting';
    return { ...NO_CALL, rank, pid: this.process.pid, state, ops: this.ops, sinceMs: this.#sinceMs };
  }
}
