/** Which cell of each run continues which earlier one, though axes come and go and the sweep's file is edited. */
import { groupBy, remember } from '../../collections/memo.ts';
import { isSameCell, type Variant } from './identity.ts';
import type { Stamp } from './tracks.ts';

export interface Appearance extends Stamp {
  variant: Variant;
}

/** One cell through the runs that had it, oldest first. */
export type CellHistory = Appearance[];

/** A cell, by the name and the test that it had at some time. A null test is any. */
export interface CellReference {
  cell: string;
  test: string | null;
  at: number;
}

const keyOf = ({ name, test }: Variant): string => `${name}\n${test}`;

export class CellHistories {
  readonly all: CellHistory[] = [];
  /** By name, when it passed to another history or test. */
  readonly #names = new Map<string, { at: number; test: string; history: CellHistory }[]>();
  /** By the name and the test of its last appearance. */
  readonly #current = new Map<string, CellHistory>();

  /** Runs must come oldest first. */
  add(stamp: Stamp, cells: readonly Variant[]): void {
    const known = new Map(cells.map((variant) => [variant, this.#current.get(keyOf(variant))]));
    const taken = new Set(known.values());
    const heirs = this.#heirsAmong(
      cells.filter((variant) => variant.test !== '' && !known.get(variant)),
      taken,
    );
    for (const history of heirs.values()) taken.add(history);
    for (const variant of cells) {
      const earlier = this.find({ cell: variant.name, test: variant.test, at: stamp.at });
      const history =
        known.get(variant) ?? heirs.get(variant) ?? (taken.has(earlier) ? undefined : earlier) ?? [];
      taken.add(history);
      this.#append(history, { ...stamp, variant });
    }
  }

  find({ cell, test, at }: CellReference): CellHistory | undefined {
    const holders = this.#names.get(cell)?.filter((each) => test === null || each.test === test) ?? [];
    return (holders.findLast((each) => each.at <= at) ?? holders[0])?.history;
  }

  #append(history: CellHistory, appearance: Appearance): void {
    const { variant, at } = appearance;
    const last = history.at(-1);
    if (last) this.#current.delete(keyOf(last.variant));
    else this.all.push(history);
    history.push(appearance);
    this.#current.set(keyOf(variant), history);
    const holders = remember(this.#names, variant.name, () => []);
    if (holders.at(-1)?.history !== history || holders.at(-1)?.test !== variant.test)
      holders.push({ at, test: variant.test, history });
  }

  /** A new cell continues the latest one like it. Where two could continue the same, neither does. */
  #heirsAmong(
    cells: readonly Variant[],
    taken: ReadonlySet<CellHistory | undefined>,
  ): Map<Variant, CellHistory> {
    const ended = cells.length > 0 ? this.all.filter((history) => !taken.has(history)) : [];
    const claims = cells.flatMap((variant) => {
      const [latest, next] = ended
        .filter((history) => history.slice(-1).some((last) => isSameCell(last.variant, variant)))
        .toSorted((a, b) => (b.at(-1)?.at ?? 0) - (a.at(-1)?.at ?? 0));
      return latest && latest.at(-1)?.run !== next?.at(-1)?.run ? [[variant, latest] as const] : [];
    });
    const byHistory = [...groupBy(claims, ([, history]) => history).values()];
    return new Map(byHistory.filter(({ length }) => length === 1).flat());
  }
}
