/** A hub is one thread. Work that grows with the site is done in slices, between which it answers pages. */
import type { Server } from 'node:net';
import { setImmediate } from 'node:timers/promises';

export const SLICE_MS = 10;
/** A backlog gets as much time as all other work has just taken, up to this. */
export const LONGEST_SLICE_MS = 50;

/** Work waits no longer than this for connections that keep coming. */
const ACCEPTING_MS = 100;

let acceptedCount = 0;

/** Node accepts one connection in each turn of its loop. With a slice in every turn, a site's agents would take minutes to get in. */
export function acceptBeforeSlices(server: Server): void {
  server.on('connection', () => acceptedCount++);
}

/** Lets the hub read its sockets, run its timers, and accept the connections that wait. */
export async function nextTurn(): Promise<void> {
  const endsAt = performance.now() + ACCEPTING_MS;
  for (
    let seen = -1;
    seen !== acceptedCount && (seen === -1 || performance.now() < endsAt);
    await setImmediate()
  )
    seen = acceptedCount;
}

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
