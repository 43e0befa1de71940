/** A hub is one thread. Work that grows with the site is done in slices, between which it answers pages. */
import { setImmediate as nextTurn } from 'node:timers/promises';

export const SLICE_MS = 10;
/** A backlog gets as much time as all other work has just taken, up to this. */
export const LONGEST_SLICE_MS = 50;

/** It does not wait at all for what fits into one slice. */
export async function inSlices<Item>(items: Iterable<Item>, work: (item: Item) => void): Promise<void> {
  let endsAt = performance.now() + SLICE_MS;
  for (const item of items) {
    if (performance.now() > endsAt) {
      await nextTurn();
      endsAt = performance.now() + SLICE_MS;
    }
    work(item);
  }
}

/** Node runs a tick that a microtask asks for once no microtask is left. */
const afterMicrotasks = (): Promise<void> =>
  new Promise((resolve) => queueMicrotask(() => process.nextTick(resolve)));

/** Work that waits for its turn, in the order in which it came. A piece includes all that it does before it waits for I/O. */
export class Backlog {
  #waiting: (() => void)[] = [];
  #isWorking = false;

  /** The work must not throw. */
  add(work: () => void): void {
    this.#waiting.push(work);
    if (!this.#isWorking) void this.#work();
  }

  /** Resolves once all that waits now has had its turn. */
  async reached(): Promise<void> {
    if (this.#isWorking) await new Promise<void>((resolve) => this.add(resolve));
  }

  async #work(): Promise<void> {
    this.#isWorking = true;
    let endsAt = 0;
    while (this.#waiting.length > 0)
      for (const work of this.#waiting.splice(0)) {
        if (performance.now() > endsAt) {
          const pausedAt = performance.now();
          await nextTurn();
          const now = performance.now();
          endsAt = now + Math.min(LONGEST_SLICE_MS, Math.max(SLICE_MS, now - pausedAt));
        }
        work();
        await afterMicrotasks();
      }
    this.#isWorking = false;
  }
}
