import type { Regression } from '@rankwatch/core/sweeps';
import type { SweepView } from '@rankwatch/hub';
import type { SweepSearch } from './sweep-search.ts';

/** One size of one table of one cell, as the address names it. */
export interface Point {
  cell: string;
  table: string;
  size: number;
}

export const worstFirst = (regressions: Regression[]): Regression[] =>
  regressions.toSorted((a, b) => b.slowdown - a.slowdown);

export const worstPointOf = ({ cell, table, sizeBytes }: Regression): Point => ({
  cell,
  table,
  size: sizeBytes,
});

export const isInTable = (point: Point | undefined, { cell, table }: Omit<Point, 'size'>): boolean =>
  point?.cell === cell && point.table === table;

/** That of the address, or else of the worst regression, or else one that was last accepted, or else the first that was measured. */
export function chosenPoint({ cell, table, size }: SweepSearch, sweep: SweepView): Point | undefined {
  if (cell !== undefined && table !== undefined && size !== undefined) return { cell, table, size };
  const [worst] = [...worstFirst(sweep.run?.regressions ?? []), ...worstFirst(sweep.regressions)];
  if (worst) return worstPointOf(worst);
  const accepted = sweep.accepted.findLast((each) => sweep.cells.some(({ name }) => name === each.cell));
  if (accepted?.sizes[0] !== undefined)
    return { cell: accepted.cell, table: accepted.table, size: accepted.sizes[0] };
  return sweep.cells
    .flatMap(({ name, series }) =>
      series.map((each) => ({ cell: name, table: each.table, size: each.rows[0]?.sizeBytes ?? 0 })),
    )
    .at(0);
}
