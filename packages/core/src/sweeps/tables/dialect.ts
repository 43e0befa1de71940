import type { BenchUnit } from '../../bench/benchmarks.ts';

export interface TableRow {
  sizeBytes: number;
  value: number;
}

/** What the lines above a table have said of it. */
export interface Heading {
  /** In the tool's own words. */
  test: string;
  /** What tells it from another table of that test, such as a datatype. */
  variant: string;
  ranks: number | null;
}

export interface Columns {
  /** As `bench` would call it, if it has the like. */
  benchmark: string;
  unit: BenchUnit;
  /** Nothing for a line that is not a whole row. `isWrong`: the tool's own check of the data failed. */
  read(words: string[]): (TableRow & { isWrong?: boolean }) | undefined;
  /** For what only the whole table shows. */
  finish?(rows: TableRow[]): TableRow[];
}

/** The output of one family of benchmarks. */
export interface Dialect {
  tool: string;
  headingOf(line: string, earlier: Heading): Partial<Heading> | undefined;
  columnsOf(line: string, heading: Heading): Columns | undefined;
}

export const wholeIn = (word: string | undefined): number | undefined =>
  /^\d{1,15}$/.test(word ?? '') ? Number(word) : undefined;

/** A log line can start right after a number, with no space between. */
export function numberIn(word: string | undefined): number | undefined {
  const digits = /^\d+(?:\.\d+)?(?:e[+-]?\d{1,2})?(?=$|[^\d.,:])/.exec(word ?? '')?.[0];
  return digits === undefined ? undefined : Number(digits);
}

export const slugOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '') || 'unknown';
