/** Well within the time after which a coordinator takes the host for silent. */
const BURST_MS = 1500;
const SHARE = 1 / 5;
/** A rank that is not taken in while it lives is never seen, but a sample can wait. */
const KEPT_FOR_ARRIVALS_MS = 500;

/** Holds each user to a share of the agent's one thread, whatever they have put into their processes and segments. */
export class TimeShares {
  readonly #accounts = new Map<number, { leftMs: number; at: number }>();

  /** How long work for that user may take now. It is negative while they have had too much. */
  leftMs(uid: number): number {
    const { leftMs = BURST_MS, at = 0 } = this.#accounts.get(uid) ?? {};
    return Math.min(BURST_MS, leftMs + SHARE * (performance.now() - at));
  }

  leftForSamplesMs(uid: number): number {
    return this.leftMs(uid) - KEPT_FOR_ARRIVALS_MS;
  }

  charge(uid: number, work: () => void): void {
    const [leftMs, startedAt] = [this.leftMs(uid), performance.now()];
    try {
      work();
    } finally {
      const at = performance.now();
      this.#accounts.set(uid, { leftMs: leftMs - (at - startedAt), at });
    }
  }
}
