export const SAMPLE_EVERY_MS = 250;
/** With more ranks than this, looking at each on every sample would take over 2% of a core. */
const CROWD = 32;
/** A wait's first seconds decide a proof, and those around the stall limit a suspicion. */
export const CLOSE_WATCH_MS = 10_000;
const NEAR_LIMIT_MS = 3000;
const SAMPLES = { whileMoving: 2, whileStill: 4 };
/** Waits shorter than this are ordinary, and not worth a rank's tables. */
const TABLES_AFTER_MS = 500;
const SETTLED_TABLES_MS = 10_000;
/** For the jobs of a site, which nobody has asked to have watched. */
const THRIFTY = {
  tablesAfterMs: 5000,
  closeRestMs: 500,
  /** A wait counts from the sample that first sees it, so a stall is reported up to this late. */
  calmRestMs: 2000,
  settledRestMs: 5000,
  settledTablesMs: 60_000,
};

/**
 * How often a run's ranks are looked at. On a crowded host, those of which nothing is about to be decided sit out some
 * samples. A thrifty pace is crowded from the first rank, and has the whole run sit them out.
 */
export class SamplePace {
  readonly isThrifty: boolean;
  readonly #run: { readonly stallAfterMs: number };
  #samples = 0;
  #isCrowded = false;

  /** A hub may change the run's limit. */
  constructor(run: { readonly stallAfterMs: number }, isThrifty = false) {
    this.#run = run;
    this.isThrifty = isThrifty;
  }

  get stallAfterMs(): number {
    return this.#run.stallAfterMs;
  }

  get tablesAfterMs(): number {
    return Math.max(
      TABLES_AFTER_MS,
      this.isThrifty ? Math.min(THRIFTY.tablesAfterMs, this.stallAfterMs / 4) : 0,
    );
  }

  beginSample(rankCount: number): void {
    this.#samples++;
    this.#isCrowded = this.isThrifty || rankCount > CROWD;
  }

  /** It has stood still for long, and is not about to pass the limit. */
  isSettled(quietMs: number): boolean {
    return (
      this.#isCrowded && quietMs >= CLOSE_WATCH_MS && Math.abs(quietMs - this.stallAfterMs) > NEAR_LIMIT_MS
    );
  }

  /** `hasMoved`: when it was last looked at. */
  mayRest(hasMoved: boolean, quietMs: number): boolean {
    if (this.isThrifty) return false;
    if (hasMoved)
      return (
        this.#isCrowded && this.stallAfterMs > NEAR_LIMIT_MS && this.#samples % SAMPLES.whileMoving !== 0
      );
    return this.isSettled(quietMs) && this.#samples % SAMPLES.whileStill !== 0;
  }

  /** How often the tables of a rank that is settled are read. */
  settledTablesMs(quietMs: number): number {
    return Math.max(SETTLED_TABLES_MS, this.isThrifty ? Math.min(THRIFTY.settledTablesMs, quietMs / 2) : 0);
  }

  /** How long the next sample can wait, for the sake of one rank. */
  restMs(quietMs: number, isInsideMpi: boolean): number {
    if (!this.isThrifty) return SAMPLE_EVERY_MS;
    const leftMs = this.stallAfterMs - quietMs;
    if (this.isSettled(quietMs))
      return leftMs > 0 && leftMs <= THRIFTY.settledRestMs ? THRIFTY.calmRestMs : THRIFTY.settledRestMs;
    if (leftMs > 0 && leftMs < THRIFTY.closeRestMs) return SAMPLE_EVERY_MS;
    const isDeciding = isInsideMpi ? quietMs >= this.tablesAfterMs : Math.abs(leftMs) <= NEAR_LIMIT_MS;
    return isDeciding || this.stallAfterMs < CLOSE_WATCH_MS ? THRIFTY.closeRestMs : THRIFTY.calmRestMs;
  }
}
