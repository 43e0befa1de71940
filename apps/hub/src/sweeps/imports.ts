import { createHash } from 'node:crypto';
import { nameSchema, wallTimeSchema } from '@rankwatch/core';
import {
  judgedRun,
  nameCell,
  seriesSchema,
  sweepNameSchema,
  type CellResult,
  type RunRecord,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import * as z from 'zod';
import type { SweepStore } from '../store/sweep-store.ts';
import type { Sweeps } from './sweeps.ts';

/** One table of a file. A request is too small for all of them. */
export const importInput = z.object({
  name: sweepNameSchema,
  /** Of the file's contents, so that importing it again adds nothing. */
  digest: nameSchema,
  at: wallTimeSchema,
  tool: nameSchema,
  series: seriesSchema,
  isLast: z.boolean(),
});

/** A file is one run of the sweep, and each of its tables a cell. */
export async function importTable(
  sweeps: Sweeps,
  store: SweepStore,
  person: string,
  input: z.infer<typeof importInput>,
): Promise<SweepRun> {
  const { name, digest, at, tool, series, isLast } = input;
  const id = createHash('sha256').update(`${name} ${digest}`).digest('hex').slice(0, 12);
  const values = { tool, table: series.table };
  const cell: CellResult = {
    name: nameCell(values),
    values,
    trials: [],
    series: [series],
    context: null,
    narrowing: null,
  };
  const nothing = {
    progress: { done: 0, total: 0 },
    current: null,
    failingCells: 0,
  };
  const run: RunRecord = (await store.run(id)) ?? {
    id,
    sweep: name,
    trigger: 'import',
    status: 'finished',
    startedAt: at,
    endedAt: at,
    ...nothing,
  };
  await sweeps.addImported(run, cell, person);
  if (isLast) await sweeps.concludeImport(name);
  return judgedRun(run, await sweeps.history.judgementOf(name));
}
