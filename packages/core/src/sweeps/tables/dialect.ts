import type { BenchUnit } from '../../bench/benchmarks.ts';

export interface TableRow {
  sizeBytes: number;
  value: number;
}

/** One figure of a printed row. A printed table can hold several tests, such as one for each datatype. */
export interface Figure extends TableRow {
  variant: string;
  /** The tool's own check of the data failed. */
  isWrong: boolean;
}

/** What the lines above a table's rows say of it. */
export interface Header {
  /** In the tool's own words. Empty where the output does not say. */
  test: string;
  /** As `bench` would call it, if it has the like. */
  benchmark: string;
  /** All else that makes this test different, leaving out the tool's defaults. */
  variant: string;
  ranks: number | null;
  unit: BenchUnit;
  /** Nothing for a line that is not a whole row. `isApart`: other lines have come since the last row. */
  read(words: string[], isApart: boolean): Figure[];
  /** For what only the whole table shows. */
  finish?(rows: TableRow[]): TableRow[];
}

/** Follows one output, for one family of benchmarks. */
export interface Dialect {
  tool: string;
  /** Takes each line that could be of a heading. `end`: no row of an earlier table can follow this line. */
  hear(line: string): Header | 'end' | undefined;
  /** A line other than a row by which the tool says that its check of the data failed. */
  failedCheck?: RegExp;
}

export const wholeIn = (word: string | undefined): number | undefined =>
  /^\d{1,15}$/.test(word ?? '') ? Number(word) : undefined;

/** A log line can start right after a number, with no space between. */
export function numberIn(word: string | undefined): number | undefined {
  const digits = /^\d{1,20}(?:\.\d+)?(?:e[+-]?\d{1,2})?(?=$|[^\d.,:])/.exec(word ?? '')?.[0];
  return digits === undefined ? undefined : Number(digits);
}

export const decimalIn = (word: string | undefined): number | undefined =>
  word?.includes('.') ? numberIn(word) : undefined;

export const slugOf = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '') || 'unknown';

export const listOf = (...traits: (string | false | undefined)[]): string =>
  traits.filter(Boolean).join(', ');

/** Nothing for a tool's default, which is never part of a name. */
export const unless = (usual: string, value: string | undefined, label = ''): string =>
  value === undefined || value === usual ? '' : label + value;
