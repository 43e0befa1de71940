import type { RankDetail, Traits } from '../model/detail.ts';
import { tablesOf, type Fold, type Outline } from '../model/outline.ts';
import { countRanks, unpackRanks } from '../model/rank-runs.ts';
import { foldsOf, outlinedAt, unfold, type Outlined } from '../outlines/fold.ts';

/** Estimates of memory. */
const BYTES = { rank: 24, fold: 1024, column: 128, value: 48 };

interface HeldFold {
  fold: Fold;
  host: string;
  /** The number of the event that brought it. */
  seq: number;
  /** How many of its ranks have had nothing newer. */
  count: number;
}

/** Zeroes take no memory until they are written, so an agent pays only for its own ranks. */
interface ByRank {
  /** Its fold's slot, or 0. */
  slot: Uint32Array;
  /** Its own and its outline's, in that fold. */
  place: Uint16Array;
  outline: Uint16Array;
  ops: Float64Array;
  round: Float64Array;
}

/** The ranks of a step whose latest tables came as outlines. It costs nothing until the first has come. */
export class StepOutlines {
  readonly #size: number;
  /** Oldest first. */
  readonly #folds = new Set<HeldFold>();
  readonly #bySlot: (HeldFold | undefined)[] = [undefined];
  readonly #freeSlots: number[] = [];
  #ranks: ByRank | undefined;
  #count = 0;

  constructor(size: number) {
    this.#size = size;
  }

  get count(): number {
    return this.#count;
  }

  /** `roundOf` is asked of each rank before that is changed. */
  put(fold: Fold, host: string, seq: number, roundOf: (rank: number, ops: number) => number): void {
    const size = this.#size;
    const ranks = (this.#ranks ??= {
      slot: new Uint32Array(size),
      place: new Uint16Array(size),
      outline: new Uint16Array(size),
      ops: new Float64Array(size),
      round: new Float64Array(size),
    });
    const held = { fold, host, seq, count: 0 };
    let [slot, place] = [0, 0];
    for (const [first, count, stride] of fold.ranks) {
      for (let rank = first; rank < first + count * stride; rank += stride, place++) {
        const ops = fold.ops.at(place) ?? 0;
        const round = roundOf(rank, ops);
        this.delete(rank);
        if (held.count++ === 0) {
          slot = this.#freeSlots.pop() ?? this.#bySlot.length;
          this.#bySlot[slot] = held;
          this.#folds.add(held);
        }
        ranks.slot[rank] = slot;
        ranks.place[rank] = place;
        ranks.outline[rank] = fold.outline.at(place) ?? 0;
        ranks.ops[rank] = ops;
        ranks.round[rank] = round;
        this.#count++;
      }
    }
  }

  delete(rank: number): void {
    const slot = this.#ranks?.slot[rank] ?? 0;
    const held = this.#bySlot[slot];
    if (!held || !this.#ranks) return;
    this.#ranks.slot[rank] = 0;
    this.#count--;
    if (--held.count > 0) return;
    this.#folds.delete(held);
    this.#bySlot[slot] = undefined;
    this.#freeSlots.push(slot);
  }

  outline(rank: number): Outline | undefined {
    return this.#foldOf(rank)?.outlines[this.#ranks?.outline[rank] ?? 0];
  }

  /** These two are as in `ObservedDetail`, and mean nothing for a rank with no outline. */
  ops(rank: number): number {
    return this.#ranks?.ops[rank] ?? 0;
  }

  round(rank: number): number {
    return this.#ranks?.round[rank] ?? 0;
  }

  diedAtUs(rank: number): number | null {
    return this.#foldOf(rank)?.diedAtUs.at(this.#placeOf(rank)) ?? null;
  }

  /** The row of its communicators that has this identity, or -1. */
  rowWithId(rank: number, id: string | null): number {
    const [ids = [], place] = [this.#foldOf(rank)?.ids, this.#placeOf(rank)];
    let row = id === null ? -1 : ids.length - 1;
    while (row >= 0 && ids[row]?.at(place) !== id) row--;
    return row;
  }

  /** Of the thread that its outline gives this number. */
  tidAt(rank: number, number: number): number {
    return this.#foldOf(rank)?.tids[number - 1]?.at(this.#placeOf(rank)) ?? 0;
  }

  idAt(rank: number, row: number): string | null {
    return this.#foldOf(rank)?.ids[row]?.at(this.#placeOf(rank)) ?? null;
  }

  indexAt(rank: number, row: number): number | null {
    return this.#foldOf(rank)?.indexes[row]?.at(this.#placeOf(rank)) ?? null;
  }

  outlined(rank: number): Outlined | undefined {
    const fold = this.#foldOf(rank);
    return fold && outlinedAt(fold, this.#placeOf(rank), rank);
  }

  /** It is made anew each time, so this is for a few ranks. */
  detail(rank: number): RankDetail | undefined {
    const outlined = this.outlined(rank);
    return outlined && unfold(outlined, this.#size);
  }

  /** The ranks whose outlines pass a test, which is made once for each outline of a fold. */
  ranksWhere(isWanted: (traits: Traits) => boolean): number[] {
    const found: number[] = [];
    for (const held of this.#folds) {
      const wanted = new Set<unknown>(held.fold.outlines.filter((each) => isWanted(each.shared)));
      for (const rank of wanted.size > 0 ? this.#ranksOf(held) : [])
        if (wanted.has(this.outline(rank))) found.push(rank);
    }
    return found;
  }

  /** What has come after that event, without the ranks that have had something newer since. */
  *foldsAfter(seq: number): Generator<{ host: string; fold: Fold }> {
    for (const held of this.#folds) {
      if (held.seq <= seq) continue;
      const folds =
        held.count === countRanks(held.fold.ranks)
          ? [held.fold]
          : foldsOf(this.#ranksOf(held).flatMap((rank) => this.outlined(rank) ?? []));
      for (const fold of folds) yield { host: held.host, fold };
    }
  }

  get bytes(): number {
    const folds = [...this.#folds].map(({ fold }) => fold);
    return (this.#ranks ? BYTES.rank * this.#size : 0) + bytesOfFolds(folds);
  }

  #foldOf(rank: number): Fold | undefined {
    return this.#heldOf(rank)?.fold;
  }

  #heldOf(rank: number): HeldFold | undefined {
    return this.#bySlot[this.#ranks?.slot[rank] ?? 0];
  }

  #placeOf(rank: number): number {
    return this.#ranks?.place[rank] ?? 0;
  }

  #ranksOf(held: HeldFold): number[] {
    return unpackRanks(held.fold.ranks).filter((rank) => this.#heldOf(rank) === held);
  }
}

/** An outline or a table that several share counts once, and not at all if it is among the `counted`. */
export function bytesOfFolds(folds: readonly Fold[], counted = new WeakSet<object>()): number {
  const isNew = (part: object): boolean => !counted.has(part) && counted.add(part) === counted;
  let bytes = 0;
  for (const fold of folds) {
    const columns = [fold.outline, fold.ops, fold.diedAtUs, ...fold.tids, ...fold.ids, ...fold.indexes];
    bytes += columns.reduce((sum, { weight }) => sum + BYTES.column + BYTES.value * weight, BYTES.fold);
    for (const outline of fold.outlines.filter(isNew)) {
      const tables = tablesOf(outline.tables).filter(isNew);
      bytes += tables.reduce((sum, table) => sum + table.bytes, BYTES.fold);
    }
  }
  return bytes;
}
