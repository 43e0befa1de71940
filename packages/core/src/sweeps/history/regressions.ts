import type { Regression, Series } from '../results.ts';
import type { SlowSize, Standing } from './records.ts';
import { compareStamps, slownessOf, stampOf } from './tracks.ts';

const slowdownOf = ({ before, after }: Pick<SlowSize, 'before' | 'after'>, unit: Series['unit']): number =>
  Math.expm1(slownessOf(after, unit) - slownessOf(before, unit));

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
