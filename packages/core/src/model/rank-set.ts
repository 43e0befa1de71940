import { limits } from './limits.ts';
import type { RankRuns } from './rank-runs.ts';

/**
 * Ranks to look up and to go through in order, each once. It takes a byte for each rank up to its highest, and a million
 * are filled in within a millisecond. So it is made where it is needed, and what is kept is `RankRuns`.
 */
export class RankSet implements Iterable<number> {
  readonly #flags: Uint8Array;
  #size: number | undefined;

  /** The ranks of `runs`, but for those of `except`. */
  constructor(runs: RankRuns, except: RankRuns = []) {
    const end = runs.reduce(
      (most, [first, count, stride]) => Math.max(most, first + (count - 1) * stride + 1),
      0,
    );
    this.#flags = new Uint8Array(Math.min(end, limits.ranks));
    this.#mark(runs, 1);
    this.#mark(except, 0);
  }

  get size(): number {
    if (this.#size !== undefined) return this.#size;
    let size = 0;
    for (const [first, last] of this.ranges()) size += last - first + 1;
    return (this.#size = size);
  }

  has(rank: number): boolean {
    return this.#flags[rank] === 1;
  }

  /** The lowest from `rank` on. */
  from(rank: number): number | undefined {
    const found = this.#flags.indexOf(1, Math.max(0, rank));
    return found === -1 ? undefined : found;
  }

  *ranges(): Generator<[first: number, last: number], void> {
    for (let first = this.from(0); first !== undefined;) {
      const gap = this.#flags.indexOf(0, first);
      const end = gap === -1 ? this.#flags.length : gap;
      yield [first, end - 1];
      first = this.from(end);
    }
  }

  *[Symbol.iterator](): Generator<number, void> {
    for (const [first, last] of this.ranges()) for (let rank = first; rank <= last; rank++) yield rank;
  }

  /** As that of an array of them. */
  slice(start: number, end: number): number[] {
    const ranks: number[] = [];
    let passed = 0;
    for (const [first, last] of this.ranges()) {
      for (let at = Math.max(0, start - passed); first + at <= last && passed + at < end; at++)
        ranks.push(first + at);
      if ((passed += last - first + 1) >= end) break;
    }
    return ranks;
  }

  #mark(runs: RankRuns, flag: 0 | 1): void {
    const flags = this.#flags;
    for (const [first, count, stride] of runs) {
      const end = Math.min(flags.length, first + count * stride);
      if (stride === 1) flags.fill(flag, first, end);
      else for (let rank = first; rank < end; rank += stride) flags[rank] = flag;
    }
  }
}
