/** Time by call and site. A step's hosts are at the same places, so their periods hold numbers and the step the names. */
import { remember } from '../collections/memo.ts';
import { limits } from '../model/limits.ts';
import type { PlaceTime } from '../model/time-reading.ts';

/** For each place in turn: its number, its `waitingMs` and its `afterMs`. */
export type PackedPlaces = readonly number[];

const WIDTH = 3;
const BYTES_PER_NAME = 160;

/** Keeps those with the most time. */
export function sumPlaces(places: readonly PlaceTime[]): PlaceTime[] {
  const sums = new Map<string, PlaceTime>();
  for (const { call, site, waitingMs, afterMs } of places) {
    const sum = remember(sums, `${call} ${site}`, () => ({ call, site, waitingMs: 0, afterMs: 0 }));
    sum.waitingMs += waitingMs;
    sum.afterMs += afterMs;
  }
  return [...sums.values()]
    .toSorted((a, b) => b.waitingMs + b.afterMs - a.waitingMs - a.afterMs)
    .slice(0, limits.time.heldPlaces);
}

export function joinPlaces(lists: readonly PackedPlaces[]): number[] {
  const sums: number[] = [];
  const starts = new Map<number, number>();
  for (const list of lists)
    for (let at = 0; at < list.length; at += WIDTH) {
      const id = list[at] ?? 0;
      let start = starts.get(id);
      if (start === undefined) starts.set(id, (start = sums.push(id, 0, 0) - WIDTH));
      sums[start + 1] = (sums[start + 1] ?? 0) + (list[at + 1] ?? 0);
      sums[start + 2] = (sums[start + 2] ?? 0) + (list[at + 2] ?? 0);
    }
  // The copy has no room to spare.
  return sums.slice();
}

/** Those with the most time, or with the most waiting. */
export function topPlaces(places: PackedPlaces, count: number, by: 'time' | 'waiting'): PackedPlaces {
  if (places.length <= count * WIDTH) return places;
  const weightAt = (at: number): number =>
    (places[at + 1] ?? 0) + (by === 'time' ? (places[at + 2] ?? 0) : 0);
  return Array.from({ length: places.length / WIDTH }, (_, index) => index * WIDTH)
    .toSorted((a, b) => weightAt(b) - weightAt(a))
    .slice(0, count)
    .flatMap((at) => places.slice(at, at + WIDTH));
}

export class StepPlaces {
  /** By their numbers, with their time since the first reading. */
  readonly totals: PlaceTime[] = [];
  bytes = 0;
  readonly #ids = new Map<string, Map<string | null, number>>();

  /** Adds them to the totals. Past the limit, time at a new place counts in the figures only. */
  take(places: readonly PlaceTime[]): PackedPlaces {
    const packed: number[] = [];
    for (const { call, site, waitingMs, afterMs } of places) {
      const id = this.#ids.get(call)?.get(site) ?? this.#name(call, site);
      const total = this.totals[id];
      if (!total) continue;
      total.waitingMs += waitingMs;
      total.afterMs += afterMs;
      packed.push(id, waitingMs, afterMs);
    }
    return packed.slice();
  }

  sum(lists: readonly PackedPlaces[]): PlaceTime[] {
    const sums = joinPlaces(lists);
    const places: PlaceTime[] = [];
    for (let at = 0; at < sums.length; at += WIDTH) {
      const { call = '', site = null } = this.totals[sums[at] ?? 0] ?? {};
      places.push({ call, site, waitingMs: sums[at + 1] ?? 0, afterMs: sums[at + 2] ?? 0 });
    }
    return places;
  }

  #name(call: string, site: string | null): number {
    const id = this.totals.length;
    if (id === limits.time.places) return id;
    this.totals.push({ call, site, waitingMs: 0, afterMs: 0 });
    remember(this.#ids, call, () => new Map()).set(site, id);
    this.bytes += BYTES_PER_NAME + call.length + (site?.length ?? 0);
    return id;
  }
}
