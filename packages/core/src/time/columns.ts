/** Arithmetic on columns, which costs nothing for each rank where a column is one number. No column is ever changed. */
import type { Column } from '../model/folded-reading.ts';

export const valueAt = (column: Column, index: number): number =>
  typeof column === 'number' ? column : (column[index] ?? 0);

// These use `reduce`: in a loop, V8 converts every list of whole numbers to the most general kind that it has met there.
export function meanOfColumn(column: Column): number {
  return typeof column === 'number' ? column : column.reduce((sum, value) => sum + value, 0) / column.length;
}

export function greatestOfColumn(column: Column): number {
  return typeof column === 'number' ? column : column.reduce((most, value) => Math.max(most, value), 0);
}

export function leastOfColumn(column: Column): number {
  return typeof column === 'number'
    ? column
    : column.reduce((least, value) => Math.min(least, value), Infinity);
}

/** Of the column with that index, in each of the tables. */
export function sumColumn(tables: readonly { counts: readonly Column[] }[], index: number): Column {
  if (tables.length === 1) return tables[0]?.counts[index] ?? 0;
  let shared = 0;
  let sums: number[] | undefined;
  for (const { counts } of tables) {
    const column = counts[index] ?? 0;
    if (typeof column === 'number') shared += column;
    else if (sums) for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] ?? 0) + (column[at] ?? 0);
    else sums = column.slice();
  }
  if (!sums) return shared;
  return shared === 0 ? sums : sums.map((sum) => sum + shared);
}

/** Returns a function that moves a column from one list of ranks to another. A rank that is new has 0. */
export function realigner(from: readonly number[], to: readonly number[]): (column: Column) => Column {
  const indexes = new Map(from.map((rank, index) => [rank, index]));
  const sources = to.map((rank) => indexes.get(rank));
  return (column) => column && sources.map((index) => (index === undefined ? 0 : valueAt(column, index)));
}
