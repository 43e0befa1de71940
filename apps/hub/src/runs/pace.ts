import type { RunState } from '@rankwatch/core';

/** Up to this many ranks, any work on a run takes a few milliseconds, and is done at once. */
const SMALL_RUN = 128;
const REST_PER_WORK = 4;

/** Holds one kind of work on a large run to a fifth of the hub's time, so that agents and pages are still answered. */
export class Pace {
  readonly #run: RunState;
  #restsUntil = 0;

  constructor(run: RunState) {
    this.#run = run;
  }

  /** The caller offers it again later if it was not done. */
  attempt(work: () => void): void {
    const startedAt = performance.now();
    if (this.#run.ranks.size > SMALL_RUN && startedAt < this.#restsUntil) return;
    work();
    const endedAt = performance.now();
    this.#restsUntil = endedAt + REST_PER_WORK * (endedAt - startedAt);
  }
}
