import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { countOf, formatBytes, limits, RankwatchError, tableLines } from '@rankwatch/core';
import {
  nameTable,
  readTables,
  regressionLines,
  seriesOf,
  type Regression,
  type Table,
} from '@rankwatch/core/sweeps';
import { withHub, type HubClient } from '../hubs/client.ts';
import { print, printJson, say } from '../output/say.ts';
import { readTextFile } from '../runtime/text-file.ts';
import type { RunsOptions } from './runs.ts';

export interface ImportOptions extends RunsOptions {
  dryRun?: boolean;
  sweep: string;
}

interface Imported {
  file: string;
  tables: Table[];
  /** When it was last written. */
  at: number;
}

/** Every file is read before any is stored, so that a bad one leaves nothing half done. */
export async function importFiles(files: string[], options: ImportOptions): Promise<void> {
  const all = files.map(readFile);
  const regressions = options.dryRun ? [] : await withHub(options, (hub) => store(hub, options.sweep, all));
  if (options.json)
    return printJson(all.flatMap(({ file, tables }) => tables.map((table) => ({ ...table, file }))));
  const rows = all.flatMap(({ file, tables }) =>
    tables.map((table) => [
      file,
      table.tool,
      nameTable(table),
      table.unit,
      countOf(table.rows.length, 'row'),
      `up to ${formatBytes(table.rows.at(-1)?.sizeBytes ?? 0)}`,
    ]),
  );
  print(
    ...tableLines(rows),
    ...regressions.flatMap(regressionLines),
    '',
    options.dryRun ? 'Nothing was stored.' : `Stored in the history of ${options.sweep}.`,
  );
}

function readFile(file: string): Imported {
  const { text } = readTextFile(file, limits.importBytes);
  const found = readTables(text);
  const tables = found.filter(({ rows }) => rows.length > 0);
  for (const table of found) {
    const wrong =
      table.wrongSizes.length > 0
        ? [`its own check found wrong data, first at ${formatBytes(table.wrongSizes[0] ?? 0)}`]
        : [];
    const empty = table.rows.length === 0 && tables.length > 0 ? ['it has no row, and is left out'] : [];
    say(
      ...[...table.warnings, ...wrong, ...empty].map(
        (warning) => `warning: ${file}, ${nameTable(table)}: ${warning}`,
      ),
    );
  }
  if (tables.length > 0) return { file, tables, at: file === '-' ? Date.now() : statSync(file).mtimeMs };
  const cause =
    text.trim() === ''
      ? 'is empty'
      : found.length > 0
        ? 'has the header of a table, but no row that can be read'
        : 'has no header of an OSU, IMB or nccl-tests table';
  throw new RankwatchError('usage', `${file} ${cause}`);
}

/** Resolves to the regressions that stand afterwards. */
async function store(hub: HubClient, name: string, files: Imported[]): Promise<Regression[]> {
  for (const { tables, at } of files.toSorted((a, b) => a.at - b.at)) {
    const parts = [...new Set(tables.map(({ tool }) => tool))].flatMap((tool) =>
      seriesOf([tables.filter((table) => table.tool === tool)]).map((series) => ({ tool, series })),
    );
    const digest = createHash('sha256').update(JSON.stringify(parts)).digest('hex');
    for (const part of parts)
      await hub.sweeps.import.mutate({ name, digest, at, ...part, isLast: part === parts.at(-1) });
  }
  return (await hub.sweeps.list.query()).find((sweep) => sweep.name === name)?.regressions ?? [];
}
