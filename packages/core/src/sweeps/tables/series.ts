/** Names tables, and joins those of one test. The history goes by these names. */
import { groupBy } from '../../collections/memo.ts';
import { truncate } from '../../formats/text.ts';
import { limits } from '../../model/limits.ts';
import { median } from '../../statistics/summary.ts';
import type { Series } from '../results.ts';
import { listOf } from './dialect.ts';
import type { Measured } from './table.ts';

/** Leaves room for a table's place. */
const LONGEST_NAME = limits.nameLength - 16;

export function nameTable({ benchmark, variant, ranks = null }: Measured): string {
  return truncate(listOf(benchmark, variant, ranks !== null && `${ranks} ranks`), LONGEST_NAME);
}

/** `repeats` are all of one test. */
export function joinRepeats(table: string, repeats: readonly Measured[]): Series {
  const bySize = groupBy(
    repeats.flatMap(({ rows }) => rows),
    ({ sizeBytes }) => sizeBytes,
  );
  const rows = [...bySize].slice(0, limits.pointsPerCell).map(([sizeBytes, same]) => {
    const values = same.map(({ value }) => value).slice(0, limits.sweepRepeats);
    return { sizeBytes, value: median(values), values };
  });
  return { table, unit: repeats[0]?.unit ?? 'us', rows };
}

/**
 * Joins the tables of a cell's trials. Tables that read alike differ by something that only the command knows, so each goes by
 * its place and their number: if one is missing, the next does not take over its history.
 */
export function seriesOf(trials: readonly Measured[][]): Series[] {
  const named = trials.flatMap((tables) =>
    [...groupBy(tables, nameTable)].flatMap(([name, alike]) =>
      alike.map((table, index) => ({
        ...table,
        name: alike.length === 1 ? name : `${name} (${index + 1} of ${alike.length})`,
      })),
    ),
  );
  let room: number = limits.pointsPerCell;
  return [...groupBy(named, ({ name }) => name)].flatMap(([name, repeats]) => {
    const series = joinRepeats(name, repeats);
    const rows = series.rows.slice(0, room);
    room -= rows.length;
    return rows.length > 0 ? { ...series, rows } : [];
  });
}
