/** With more ranks than this, looking at each on every sample would take over 2% of a core. */
const CROWD = 32;
/** A wait's first seconds decide a proof, and those around the stall limit a suspicion. */
export const CLOSE_WATCH_MS = 10_000;
const NEAR_LIMIT_MS = 3000;
const SAMPLES = { whileMoving: 2, whileStill: 4 };

/** On a crowded host, lets ranks of which nothing is about to be decided sit out some samples. */
export class SamplePace {
  readonly #stallAfterMs: number;
  #samples = 0;
  #isCrowded = false;

  constructor(stallAfterMs: number) {
    this.#stallAfterMs = stallAfterMs;
  }

  beginSample(rankCount: number): void {
    this.#samples++;
    this.#isCrowded = rankCount > CROWD;
  }

  /** It has stood still for long, and is not about to pass the limit. */
  isSettled(quietMs: number): boolean {
    return (
      this.#isCrowded && quietMs >= CLOSE_WATCH_MS && Math.abs(quietMs - this.#stallAfterMs) > NEAR_LIMIT_MS
    );
  }

  /** `hasMoved`: when it was last looked at. */
  mayRest(hasMoved: boolean, quietMs: number): boolean {
    if (hasMoved)
      return (
        this.#isCrowded && this.#stallAfterMs > NEAR_LIMIT_MS && this.#samples % SAMPLES.whileMoving !== 0
      );
    return this.isSettled(quietMs) && this.#samples % SAMPLES.whileStill !== 0;
  }
}
