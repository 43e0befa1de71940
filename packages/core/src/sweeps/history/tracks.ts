import type { CellResult, Series } from '../results.ts';

/** One cell in one run of its sweep. */
export interface Entry extends Pick<CellResult, 'series' | 'context'> {
  run: string;
  at: number;
}

/** One size of one table of one cell, over time. */
export interface Track {
  cell: string;
  table: string;
  unit: Series['unit'];
  sizeBytes: number;
  points: (Pick<Entry, 'run' | 'at' | 'context'> & Pick<Series['rows'][number], 'value' | 'values'>)[];
}

/** The sizes that the latest entry has, on the hardware that it had. `entries` are oldest first. */
export function tracksOf(cell: string, entries: readonly Entry[]): Track[] {
  const measured = entries.filter(({ series }) => series.length > 0);
  const latest = measured.at(-1);
  const tracks = new Map<string, Track>();
  for (const { table, unit, rows } of latest?.series ?? [])
    for (const { sizeBytes } of rows)
      tracks.set(`${table} ${unit} ${sizeBytes}`, { cell, table, unit, sizeBytes, points: [] });
  for (const { run, at, context, series } of measured.filter(
    (entry) => entry.context?.hardware === latest?.context?.hardware,
  )) {
    for (const { table, unit, rows } of series)
      for (const { sizeBytes, value, values } of rows)
        if (value > 0)
          tracks.get(`${table} ${unit} ${sizeBytes}`)?.points.push({ run, at, context, value, values });
  }
  return [...tracks.values()].filter(({ points }) => points.length > 0);
}

/** The logarithm of the time that it takes. */
export const slownessOf = (value: number, unit: Series['unit']): number =>
  (unit === 'us' ? 1 : -1) * Math.log(value);
