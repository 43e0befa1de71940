/** Work that pauses between its pieces, so that a very large step holds nothing else up. */
export type Work<Result> = Generator<void, Result, void>;

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const next = work.next();
    if (next.done) return next.value;
  }
}
