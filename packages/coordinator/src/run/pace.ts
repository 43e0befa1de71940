/** Up to this many ranks, any work on a step takes a few milliseconds, and is done at once. */
const SMALL_STEP = 128;

const REST_PER_WORK = 4;

/** Holds one kind of work on a large step to a fifth of the process's time, so that agents and pages are still answered. */
export class Pace {
  #restsUntil = 0;

  /** The caller offers it again later if it was not done. */
  attempt(rankCount: number, work: () => void): void {
    const startedAt = performance.now();
    if (rankCount > SMALL_STEP && startedAt < this.#restsUntil) return;
    work();
    const endedAt = performance.now();
    this.#restsUntil = endedAt + REST_PER_WORK * (endedAt - startedAt);
  }
}
