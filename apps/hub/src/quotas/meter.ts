/** How far ahead of its rate a meter may get before it makes anybody wait. */
const BURST_MS = 500;

/** Holds one owner's work of one kind to a share of the hub's time, by making the next piece wait. */
export class Meter {
  readonly #share: number;
  #paidAt = 0;

  constructor(share: number) {
    this.#share = share;
  }

  /** Resolves when the caller may go on. All that it then does before it waits for I/O is charged, and at least `leastMs`. */
  turn(leastMs = 0): Promise<void> {
    return new Promise((start) => this.#attempt(start, leastMs));
  }

  /** Node runs the promises that the first callback settles, and nothing else, before the second. */
  #attempt(start: () => void, leastMs: number): void {
    let startedAt: number | undefined;
    setImmediate(() => {
      const waitMs = this.#paidAt - BURST_MS - performance.now();
      if (waitMs > 0) return void setTimeout(() => this.#attempt(start, leastMs), waitMs).unref();
      startedAt = performance.now();
      start();
    });
    setImmediate(() => {
      if (startedAt === undefined) return;
      const costMs = Math.max(leastMs, (performance.now() - startedAt) / this.#share);
      this.#paidAt = Math.max(this.#paidAt, startedAt) + costMs;
    });
  }
}
