import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';

/** How far ahead of its rate a meter may get before it makes anybody wait. */
const BURST_MS = 500;

/** Holds one owner's work of one kind to a share of the hub's time, by making the next piece wait. */
export class Meter {
  readonly #share: number;
  #paidAt = 0;
  #isTiming = false;

  constructor(share: number) {
    this.#share = share;
  }

  /** Returns whether the caller may go on now. All that it then does before it waits for I/O is charged, and at least `leastMs`. */
  tryTurn(leastMs: number): boolean {
    const startedAt = performance.now();
    if (this.#isTiming || this.#paidAt - BURST_MS > startedAt) return false;
    this.#isTiming = true;
    const charge = (): void => {
      const costMs = Math.max(leastMs, (performance.now() - startedAt) / this.#share);
      [this.#paidAt, this.#isTiming] = [Math.max(this.#paidAt, startedAt) + costMs, false];
    };
    // Node runs a tick that a microtask asks for once no microtask is left.
    queueMicrotask(() => process.nextTick(charge));
    return true;
  }

  /** Resolves when the caller may go on. */
  async turn(leastMs = 0): Promise<void> {
    do {
      const waitMs = this.#paidAt - BURST_MS - performance.now();
      await (waitMs > 0 ? pause(waitMs, undefined, { ref: false }) : nextTurn());
    } while (!this.tryTurn(leastMs));
  }
}
