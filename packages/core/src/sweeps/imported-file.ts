/** A file as `import` sends it to a hub, and whether the hub has it already. */
import * as z from 'zod';
import { groupBy } from '../collections/memo.ts';
import { limits } from '../model/limits.ts';
import { nameSchema, textSchema, wallTimeSchema } from '../model/scalars.ts';
import { seriesSchema, sourceSchema, type CellResult, type Series, type Source } from './results.ts';
import { nameCell } from './sweep.ts';
import { keyOfTable } from './tables/given-names.ts';
import { joinRepeats, nameTable } from './tables/series.ts';
import { describeWrongData, describeZeros, hasOnlyZeros, type Table } from './tables/table.ts';

/** Equal text that is dated closer than this is one run, as after `cp` or `touch`. */
const SAME_RUN_MS = 3_600_000;
/** Archives and some file systems round a file's date. */
const SAME_DATE_MS = 2000;

const importedTableSchema = z.object({
  tool: nameSchema,
  series: seriesSchema,
  /** What the tool's own check found wrong, or that it measured nothing. */
  failure: textSchema.nullable(),
});
export type ImportedTable = z.infer<typeof importedTableSchema>;

export const importedFileSchema = sourceSchema.omit({ importedAt: true }).extend({
  /** Null for a pipe, which is dated by its import. */
  at: wallTimeSchema.nullable(),
  /** It has CRLF or a byte-order mark, which no benchmark writes. */
  isSavedAgain: z.boolean(),
  tables: z.array(importedTableSchema).min(1).max(limits.outputTables),
});
export type ImportedFile = z.infer<typeof importedFileSchema>;

/** What became of one file. */
export interface ImportOutcome {
  /** `updated`: its run was there, and is now read differently. `too-old`: the sweep keeps only newer runs. */
  status: 'stored' | 'already-stored' | 'updated' | 'too-old';
  run: string;
  at: number;
  /** Of a run that was stored though this earlier one has the same text. */
  sameTextAs: string | null;
}

/** Tables of one name are repeats. */
export function importedTablesOf(tables: readonly Table[]): ImportedTable[] {
  return [...groupBy(tables, keyOfTable).values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const wrong = [first, ...others].find(({ hasWrongData }) => hasWrongData);
    const series = joinRepeats(nameTable(first), [first, ...others]);
    const zeros = [first, ...others].some(hasOnlyZeros) ? describeZeros(series.table) : null;
    return { tool: first.tool, series, failure: wrong ? describeWrongData(wrong) : zeros };
  });
}

/** Of figures that come with no text. Only their name tells the number of ranks. */
export function importedTableOf(tool: string, series: Series): ImportedTable {
  const ranks = series.table.endsWith(', 1 ranks') ? 1 : null;
  return { tool, series, failure: hasOnlyZeros({ ...series, ranks }) ? describeZeros(series.table) : null };
}

/** As with a trial that failed, the figures of a table with a failure are no part of the history. */
export function cellOfTable({ tool, series, failure }: ImportedTable): CellResult {
  const values = { tool, table: series.table };
  const failed = { run: null, outcome: 'failed', kind: null, layer: null, durationMs: 0 } as const;
  return {
    name: nameCell(values),
    values,
    trials: failure === null ? [] : [{ ...failed, sentence: failure }],
    series: failure === null ? [series] : [],
    context: null,
    narrowing: null,
  };
}

/** Equal bytes on another date are another run. Other bytes with the same text are a copy, whatever their date. */
export function isSameFile(file: ImportedFile, now: number, source: Source, storedAt: number): boolean {
  if (file.textDigest !== source.textDigest) return false;
  const isNear = (at: number): boolean => Math.abs((file.at ?? now) - at) < SAME_RUN_MS;
  return (
    file.bytesDigest !== source.bytesDigest ||
    isNear(storedAt) ||
    (file.at === null && isNear(source.importedAt))
  );
}

export const hasDateOf = ({ at }: ImportedFile, storedAt: number): boolean =>
  at !== null && Math.abs(at - storedAt) < SAME_DATE_MS;

/** For a run that has no source, since release 0.1 stored it. That release named some tables otherwise. */
export function hasFiguresOf(file: ImportedFile, storedAt: number, cells: readonly CellResult[]): boolean {
  const figuresOf = ({ rows }: Series): string[] =>
    rows.flatMap(({ sizeBytes, values }) => values.map((value) => `${sizeBytes} ${value}`));
  const figures = new Set(file.tables.flatMap(({ series }) => figuresOf(series)));
  // Of a non-blocking collective it stored another column, so only the date can tell.
  const hasOtherColumn = ({ table }: Series): boolean =>
    hasDateOf(file, storedAt) &&
    file.tables.some(({ series }) => series.table.startsWith(`${table.split(',')[0]}, pure communication`));
  const stored = cells.flatMap(({ series }) => series);
  return (
    stored.length > 0 &&
    stored.every((series) => hasOtherColumn(series) || figuresOf(series).every((each) => figures.has(each)))
  );
}
