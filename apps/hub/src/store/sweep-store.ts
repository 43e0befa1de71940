import { limits } from '@rankwatch/core';
import {
  cellResultSchema,
  failureRateOf,
  regressionSchema,
  sweepRunSchema,
  type CellResult,
  type Entry,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import { sql } from 'kysely';
import * as z from 'zod';
import { recordsOf, type Database } from './database.ts';
import type { Tables } from './tables.ts';

const storedSweepSchema = z.object({
  name: z.string(),
  /** Links that were sent under these still lead to it. */
  formerNames: z.array(z.string()).default([]),
  /** Its file. Null where it holds only what was imported. */
  text: z.string().nullable(),
  /** For a command whose file names none. */
  directory: z.string().nullable(),
  owner: z.string(),
  /** False for one that has only been run from its file, and so follows no schedule. */
  isAdded: z.boolean(),
  isPaused: z.boolean(),
  dueAt: z.number().nullable(),
  /** Those that stand, and what judging them found of all its series together. */
  regressions: z.array(regressionSchema),
  company: z.object({ shared: z.object({ variance: z.number(), weight: z.number() }), count: z.number() }),
  /** Results from before these times no longer count. */
  baselines: z.array(z.object({ cell: z.string(), table: z.string(), fromAt: z.number() })),
});
export type StoredSweep = z.infer<typeof storedSweepSchema>;

export interface SweepStore {
  all(): Promise<StoredSweep[]>;
  save(sweep: StoredSweep): Promise<unknown>;
  /** Saves it in place of the sweep `from`, whose history it takes. */
  rename(from: string, sweep: StoredSweep): Promise<void>;
  /** With all of its history. */
  remove(name: string): Promise<unknown>;
  /** Newest first. */
  runs(sweep: string, limit?: number): Promise<SweepRun[]>;
  run(id: string): Promise<SweepRun | undefined>;
  saveRun(run: SweepRun, cells?: CellResult[]): Promise<void>;
  /** In the order of the matrix. A page has the failing ones first. */
  cells(run: string, page?: { offset: number; limit: number }): Promise<CellResult[]>;
  countCells(run: string): Promise<number>;
  cell(run: string, name: string): Promise<CellResult | undefined>;
  /** The last `limit` up to `untilAt`, oldest first. */
  history(sweep: string, cell: string, untilAt?: number, limit?: number): Promise<Entry[]>;
}

const entrySchema = cellResultSchema
  .pick({ series: true, context: true })
  .extend({ run: z.string(), at: z.number() });

/** Rows are updated, never replaced, which would delete those that refer to them and change their order. */
async function upsert<Table extends 'sweeps' | 'sweepRuns' | 'sweepCells'>(
  database: Database,
  table: Table,
  row: Tables[Table],
): Promise<void> {
  const name: 'sweeps' | 'sweepRuns' | 'sweepCells' = table;
  await database
    .insertInto(name)
    .values(row)
    .onConflict((conflict) => conflict.doUpdateSet(row))
    .execute();
}

export function createSweepStore(database: Database): SweepStore {
  const runs = database.selectFrom('sweepRuns').orderBy(sql`started_at DESC, sweep_runs.rowid DESC`);
  const runsOf = (sweep: string): typeof runs => runs.where('sweep', '=', sweep);
  const cells = database.selectFrom('sweepCells');
  const cellsOf = (run: string): typeof cells => cells.where('run', '=', run);
  return {
    all: () => recordsOf(storedSweepSchema, database.selectFrom('sweeps').select('record').orderBy('name')),
    save: (sweep) => upsert(database, 'sweeps', { name: sweep.name, record: JSON.stringify(sweep) }),
    rename: (from, sweep) =>
      database.transaction().execute(async (transaction) => {
        const { name } = sweep;
        await upsert(transaction, 'sweeps', { name, record: JSON.stringify(sweep) });
        await transaction
          .updateTable('sweepRuns')
          .set({ sweep: name, record: sql`json_set(record, '$.sweep', ${name})` })
          .where('sweep', '=', from)
          .execute();
        await transaction.deleteFrom('sweeps').where('name', '=', from).execute();
      }),
    remove: (name) => database.deleteFrom('sweeps').where('name', '=', name).execute(),
    runs: (sweep, limit = limits.sweepRuns) =>
      recordsOf(sweepRunSchema, runsOf(sweep).select('record').limit(limit)),
    run: async (id) => (await recordsOf(sweepRunSchema, runs.select('record').where('id', '=', id)))[0],
    saveRun: (run, changed = []) =>
      database.transaction().execute(async (transaction) => {
        const { id, sweep, startedAt } = run;
        await upsert(transaction, 'sweepRuns', { id, sweep, startedAt, record: JSON.stringify(run) });
        for (const cell of changed) {
          const row = { run: id, name: cell.name, record: JSON.stringify(cell) };
          const isFailing = Number(failureRateOf(cell.trials).failures > 0);
          await upsert(transaction, 'sweepCells', { ...row, isFailing });
        }
        const oldest = runsOf(sweep).select('id').limit(-1).offset(limits.sweepRuns);
        if (run.endedAt !== null)
          await transaction.deleteFrom('sweepRuns').where('id', 'in', oldest).execute();
      }),
    cells(run, page) {
      const query = page
        ? cellsOf(run).orderBy('isFailing', 'desc').limit(page.limit).offset(page.offset)
        : cellsOf(run);
      return recordsOf(cellResultSchema, query.select('record').orderBy(sql`rowid`));
    },
    countCells: async (run) => (await cellsOf(run).select('name').execute()).length,
    cell: async (run, name) =>
      (await recordsOf(cellResultSchema, cellsOf(run).select('record').where('name', '=', name)))[0],
    async history(sweep, cell, untilAt = Number.MAX_SAFE_INTEGER, limit = limits.sweepRuns) {
      const query = runsOf(sweep)
        .innerJoin('sweepCells', 'run', 'id')
        .select(sql<string>`json_set(sweep_cells.record, '$.run', id, '$.at', started_at)`.as('record'))
        .where('name', '=', cell)
        .where('startedAt', '<=', untilAt);
      return (await recordsOf(entrySchema, query.limit(limit))).toReversed();
    },
  };
}
