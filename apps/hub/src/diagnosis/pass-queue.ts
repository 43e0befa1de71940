/** Passes run back to back for this long, and then I/O has its turn. */
const SLICE_MS = 10;
/** So urgent passes take at most half of the thread, and the others a fifth. */
const REST_PER_WORK = { urgent: 1, routine: 4 };

/** The passes over small steps that are due. When all of a site's jobs hang at once, there are thousands. */
export class PassQueue {
  readonly #urgent = new Set<() => void>();
  readonly #routine = new Set<() => void>();
  #last = { endedAt: 0, tookMs: 0 };
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  readonly schedule = (pass: () => void, isUrgent: boolean): void => {
    if (this.#isClosed || this.#urgent.has(pass)) return;
    if (isUrgent) this.#routine.delete(pass);
    (isUrgent ? this.#urgent : this.#routine).add(pass);
    if (!this.#timer || (isUrgent && this.#urgent.size === 1)) this.#plan();
  };

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #plan(): void {
    const { endedAt, tookMs } = this.#last;
    const restMs = tookMs * REST_PER_WORK[this.#urgent.size > 0 ? 'urgent' : 'routine'];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#work(), Math.max(0, endedAt + restMs - performance.now()));
  }

  #work(): void {
    const startedAt = performance.now();
    for (const passes of [this.#urgent, this.#routine]) {
      for (const pass of passes) {
        if (performance.now() - startedAt >= SLICE_MS) break;
        passes.delete(pass);
        pass();
      }
    }
    const endedAt = performance.now();
    this.#last = { endedAt, tookMs: endedAt - startedAt };
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#urgent.size + this.#routine.size > 0) this.#plan();
  }
}
