/** Up to this many ranks, any work on a step takes a few milliseconds, and is done at once. */
const SMALL_STEP = 128;

const REST_PER_WORK = 4;

/** Holds one kind of work on a large step to a fifth of the process's time, so that agents and pages are still answered. */
export class Pace {
  #restsUntil = 0;

  isRested(rankCount: number): boolean {
    return rankCount <= SMALL_STEP || performance.now() >= this.#restsUntil;
  }

  /** Returns the function to call once the work is done. */
  begin(): (restPerWork?: number) => void {
    const startedAt = performance.now();
    return (restPerWork = REST_PER_WORK) => {
      const endedAt = performance.now();
      this.#restsUntil = endedAt + restPerWork * (endedAt - startedAt);
    };
  }
}
