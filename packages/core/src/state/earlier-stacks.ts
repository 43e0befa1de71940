import { limits } from '../model/limits.ts';
import type { Stack } from '../model/outside.ts';

/** So that stacks with no frame are bounded too. */
const LEAST_FRAMES = 16;

const framesIn = ({ threads }: Stack): number =>
  Math.max(
    LEAST_FRAMES,
    threads.reduce((sum, { frames }) => sum + frames.length, 0),
  );

/** The stacks of a step that later ones have followed. Past a rank's limit its first stays, and past the step's the oldest go. */
export class EarlierStacks {
  readonly #byRank = new Map<number, Stack[]>();
  /** The oldest first. */
  readonly all = new Set<Stack>();
  #frames = 0;

  /** The oldest first. */
  of(rank: number): readonly Stack[] {
    return this.#byRank.get(rank) ?? [];
  }

  /** `next` takes the place of `latest`. A log can be read twice, so it may be either that or one of these again. */
  replace(latest: Stack | undefined, next: Stack): void {
    const isRepeat = ({ clockMs }: Stack): boolean => clockMs === next.clockMs;
    this.#delete(this.of(next.rank).find(isRepeat));
    if (!latest || isRepeat(latest)) return;
    const own = [...this.of(next.rank), latest];
    this.#byRank.set(next.rank, own);
    this.all.add(latest);
    this.#frames += framesIn(latest);
    if (own.length >= limits.stacksPerRank) this.#delete(own.toSorted((a, b) => a.clockMs - b.clockMs)[1]);
    while (this.#frames > limits.earlierStackFrames) this.#delete(this.all.values().next().value);
  }

  #delete(stack: Stack | undefined): void {
    if (!stack) return;
    this.all.delete(stack);
    this.#frames -= framesIn(stack);
    this.#byRank.set(
      stack.rank,
      this.of(stack.rank).filter((each) => each !== stack),
    );
  }
}
