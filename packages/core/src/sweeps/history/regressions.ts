import { groupBy } from '../../collections/memo.ts';
import type { Regression, Series } from '../results.ts';
import { slowSizeOf } from './baseline.ts';
import { levelsOf, type Company } from './levels.ts';
import type { SlowSize, Standing } from './records.ts';
import { compareStamps, slownessOf, stampOf, type Track } from './tracks.ts';

export const slowdownOf = (
  { before, after }: Pick<SlowSize, 'before' | 'after'>,
  unit: Series['unit'],
): number => Math.expm1(slownessOf(after, unit) - slownessOf(before, unit));

type Table = Pick<Standing, 'cell' | 'table' | 'unit' | 'sizes'> & Partial<Standing>;

/** It has the figures of the worst size, and the start of that too, unless another size was already slow by then. */
export function regressionOf(standing: Table): Regression | undefined {
  const { cell, table, unit, sizes, test = '', hardware = '', values = {}, caveat = null } = standing;
  const [worst] = sizes.toSorted((a, b) => slowdownOf(b, unit) - slowdownOf(a, unit));
  if (!worst) return undefined;
  const [{ since } = worst] = sizes
    .filter(({ settledAt }) => settledAt < worst.since.at)
    .toSorted((a, b) => compareStamps(a.since, b.since));
  return {
    cell,
    table,
    unit,
    sizes: sizes.map(({ sizeBytes }) => sizeBytes),
    sizeBytes: worst.sizeBytes,
    before: worst.before,
    after: worst.after,
    slowdown: slowdownOf(worst, unit),
    since: stampOf(since),
    changes: since.changes,
    worsened: worst.worsened ?? (since === worst.since ? null : worst.since),
    values,
    test,
    hardware,
    caveat,
    isInRun: true,
  };
}

/** Of tracks of which nothing was accepted: one for each table of a cell that has a size slower than it has been. */
export function regressionsOf(tracks: readonly Track[], company: Company): Regression[] {
  const levels = levelsOf(tracks, company);
  const found = tracks.map((track, index) => ({ ...track, slow: slowSizeOf(track, levels[index] ?? []) }));
  return [...groupBy(found, ({ cell, table }) => `${cell} ${table}`).values()].flatMap((alike) => {
    const sizes = alike.flatMap(({ slow }) => slow ?? []);
    return (alike[0] && regressionOf({ ...alike[0], sizes })) ?? [];
  });
}
