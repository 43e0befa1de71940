import { groupBy, remember } from '../../collections/memo.ts';
import type { CellResult, RunRecord, Series } from '../results.ts';

/** A run of a sweep, and when it began. */
export interface Stamp {
  run: string;
  at: number;
}

/** Runs of the same time go by their ids, so that the order in which they were stored plays no part. */
export const compareStamps = (a: Stamp, b: Stamp): number =>
  a.at - b.at || Number(a.run > b.run) - Number(a.run < b.run);

export const stampOf = ({ run, at }: Stamp): Stamp => ({ run, at });

/** To 15 digits, as the times in acceptances have always been stored. */
export const stampOfRun = ({ id, startedAt }: RunRecord): Stamp => ({
  run: id,
  at: Number(startedAt.toPrecision(15)),
});

export const latestOf = (stamps: readonly Stamp[]): Stamp =>
  stamps.reduce((a, b) => (compareStamps(a, b) < 0 ? b : a));

/** One cell in one run of its sweep. */
export interface Entry extends Stamp, Pick<CellResult, 'series' | 'context'> {}

/** One size of one table of one cell, over time. */
export interface Track {
  cell: string;
  table: string;
  unit: Series['unit'];
  sizeBytes: number;
  points: (Pick<Entry, 'run' | 'at' | 'context'> & Pick<Series['rows'][number], 'value' | 'values'>)[];
}

/** Empty where it is not known. */
export const hardwareOf = ({ context }: Pick<Entry, 'context'>): string => context?.hardware ?? '';

/** Those that measured anything, in the groups that can be compared. */
export const byHardware = (entries: readonly Entry[]): Map<string, Entry[]> =>
  groupBy(
    entries.filter(({ series }) => series.length > 0),
    hardwareOf,
  );

/** For a rate that has fallen to 0.00: the most that prints so. */
const COLLAPSED = { value: 0.005, values: [0.005] };

/** Every size that was ever measured on the hardware of the latest entry. `entries` are oldest first. */
export function tracksOf(cell: string, entries: readonly Entry[]): Track[] {
  const latest = entries.findLast(({ series }) => series.length > 0);
  const tables = new Map<string, Map<number, Track>>();
  for (const { run, at, context, series } of (latest && byHardware(entries).get(hardwareOf(latest))) ?? []) {
    for (const { table, unit, rows } of series) {
      const sizes = remember(tables, `${table} ${unit}`, () => new Map<number, Track>());
      for (const { sizeBytes, value, values } of rows) {
        const hasCollapsed = unit !== 'us' && sizeBytes > 0 && sizes.has(sizeBytes);
        if (value <= 0 && !hasCollapsed) continue;
        const track = remember(sizes, sizeBytes, () => ({ cell, table, unit, sizeBytes, points: [] }));
        track.points.push({ run, at, context, ...(value > 0 ? { value, values } : COLLAPSED) });
      }
    }
  }
  return [...tables.values()].flatMap((sizes) =>
    [...sizes.values()].toSorted((a, b) => a.sizeBytes - b.sizeBytes),
  );
}

/** The logarithm of the time that it takes. */
export const slownessOf = (value: number, unit: Series['unit']): number =>
  (unit === 'us' ? 1 : -1) * Math.log(value);
