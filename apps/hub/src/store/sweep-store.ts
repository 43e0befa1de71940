import { groupBy, limits, parseAs } from '@rankwatch/core';
import {
  acceptanceSchema,
  announcementSchema,
  carriedSchema,
  cellResultSchema,
  judgementSchema,
  type CellHistory,
  type Judgement,
  failureRateOf,
  regressionSchema,
  runRecordSchema,
  type CellResult,
  type Entry,
  type RunRecord,
} from '@rankwatch/core/sweeps';
import { sql, type RawBuilder } from 'kysely';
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
  acceptances: z.array(acceptanceSchema),
  carried: z.array(carriedSchema).default([]),
  announced: z.array(announcementSchema).default([]),
  /** Its file at the upgrade from a release whose runs did not record their own. */
  earlierText: z.string().nullable(),
  /** Those that stood at that upgrade, until it has first been judged. */
  earlierRegressions: z.array(regressionSchema).nullable(),
});
export type StoredSweep = z.infer<typeof storedSweepSchema>;

export interface WholeRun {
  run: RunRecord;
  cells: CellResult[];
}

export interface SweepStore {
  all(): Promise<StoredSweep[]>;
  save(sweep: StoredSweep): Promise<unknown>;
  /** Saves it in place of the sweep `from`, whose history it takes. */
  rename(from: string, sweep: StoredSweep): Promise<void>;
  /** With all of its history. */
  remove(name: string): Promise<unknown>;
  /** Newest first. */
  runs(sweep: string, limit?: number): Promise<RunRecord[]>;
  run(id: string): Promise<RunRecord | undefined>;
  /** Of all sweeps. */
  unendedRuns(): Promise<RunRecord[]>;
  saveRun(run: RunRecord, cells?: CellResult[]): Promise<void>;
  /** All of them, or none. */
  replaceRuns(runs: WholeRun[]): Promise<void>;
  removeRuns(ids: string[]): Promise<unknown>;
  /** In the order of the matrix. A page has the failing ones first, and then those named as `slower`. */
  cells(run: string, page?: { offset: number; limit: number; slower: string[] }): Promise<CellResult[]>;
  countCells(...runs: string[]): Promise<number>;
  cell(run: string, name: string): Promise<CellResult | undefined>;
  /** In the order of the alphabet. */
  cellNames(run: string): Promise<string[]>;
  /** Of the first of the run's cells that has a context. */
  someSettings(run: string): Promise<string | undefined>;
  entries(history: CellHistory): Promise<Entry[]>;
  /** Nothing where the one that is stored was made from another basis. */
  judgement(sweep: string, basis: string): Promise<Judgement | undefined>;
  saveJudgement(sweep: string, basis: string, judgement: Judgement): Promise<void>;
}

const measuredSchema = cellResultSchema.pick({ series: true, context: true });

type SweepTable = 'sweeps' | 'sweepRuns' | 'sweepCells' | 'sweepJudgements';

/** Rows are updated, never replaced, which would delete those that refer to them and change their order. */
async function upsert<Table extends SweepTable>(
  database: Database,
  table: Table,
  row: Tables[Table],
): Promise<void> {
  const name: SweepTable = table;
  await database
    .insertInto(name)
    .values(row)
    .onConflict((conflict) => conflict.doUpdateSet(row))
    .execute();
}

async function putRun(database: Database, { run, cells }: WholeRun): Promise<void> {
  const { id, sweep, startedAt } = run;
  await upsert(database, 'sweepRuns', { id, sweep, startedAt, record: JSON.stringify(run) });
  for (const cell of cells) {
    const row = { run: id, name: cell.name, record: JSON.stringify(cell) };
    const isFailing = Number(failureRateOf(cell.trials).failures > 0);
    await upsert(database, 'sweepCells', { ...row, isFailing });
  }
}

/** As one value, since a statement can bind only so many. */
const idsIn = (ids: string[]): RawBuilder<string> =>
  sql`(SELECT value FROM json_each(${JSON.stringify(ids)}))`;

export function createSweepStore(database: Database): SweepStore {
  const runs = database.selectFrom('sweepRuns').orderBy(sql`started_at DESC, id DESC`);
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
        await transaction
          .updateTable('sweepJudgements')
          .set({ sweep: name })
          .where('sweep', '=', from)
          .execute();
        await transaction.deleteFrom('sweeps').where('name', '=', from).execute();
      }),
    remove: (name) => database.deleteFrom('sweeps').where('name', '=', name).execute(),
    runs: (sweep, limit = limits.sweepRuns) =>
      recordsOf(
        runRecordSchema,
        runsOf(sweep).select('record').limit(Math.min(limit, Number.MAX_SAFE_INTEGER)),
      ),
    run: async (id) => (await recordsOf(runRecordSchema, runs.select('record').where('id', '=', id)))[0],
    unendedRuns: () =>
      recordsOf(runRecordSchema, runs.select('record').where(sql`record ->> 'endedAt'`, 'is', null)),
    saveRun: (run, changed = []) =>
      database.transaction().execute((transaction) => putRun(transaction, { run, cells: changed })),
    replaceRuns: (all) =>
      database.transaction().execute(async (transaction) => {
        for (const each of all) {
          // Its basis may not show this change.
          await transaction.deleteFrom('sweepJudgements').where('sweep', '=', each.run.sweep).execute();
          await transaction.deleteFrom('sweepCells').where('run', '=', each.run.id).execute();
          await putRun(transaction, each);
        }
      }),
    removeRuns: (ids) => database.deleteFrom('sweepRuns').where('id', 'in', idsIn(ids)).execute(),
    cells(run, page) {
      const query = page
        ? cellsOf(run)
            .orderBy('isFailing', 'desc')
            .orderBy(sql`name IN (SELECT value FROM json_each(${JSON.stringify(page.slower)}))`, 'desc')
            .limit(page.limit)
            .offset(page.offset)
        : cellsOf(run);
      return recordsOf(cellResultSchema, query.select('record').orderBy(sql`rowid`));
    },
    countCells: async (...ids) =>
      (
        await cells
          .where('run', 'in', idsIn(ids))
          .select(({ fn }) => fn.countAll<number>().as('count'))
          .executeTakeFirstOrThrow()
      ).count,
    cell: async (run, name) =>
      (await recordsOf(cellResultSchema, cellsOf(run).select('record').where('name', '=', name)))[0],
    cellNames: async (run) =>
      (await cellsOf(run).select('name').orderBy('name').execute()).map(({ name }) => name),
    async someSettings(run) {
      const settings = sql<string>`record ->> '$.context.settings'`;
      const query = cellsOf(run).select(settings.as('settings')).where(settings, 'is not', null);
      return (await query.orderBy('name').limit(1).executeTakeFirst())?.settings;
    },
    async entries(history) {
      const records = new Map<string, string>();
      for (const [name, some] of groupBy(history, ({ variant }) => variant.name)) {
        const query = cells.where('name', '=', name).where(
          'run',
          'in',
          some.map(({ run }) => run),
        );
        for (const { run, record } of await query.select(['run', 'record']).execute())
          records.set(run, record);
      }
      return history.flatMap(({ run, at }) => {
        const record = records.get(run);
        return record === undefined
          ? []
          : { run, at, ...parseAs(measuredSchema, JSON.parse(record), 'a stored row') };
      });
    },
    async judgement(sweep, basis) {
      const query = database.selectFrom('sweepJudgements').where((where) => where.and({ sweep, basis }));
      return (await recordsOf(judgementSchema, query.select('record')))[0];
    },
    saveJudgement: (sweep, basis, judgement) =>
      upsert(database, 'sweepJudgements', { sweep, basis, record: JSON.stringify(judgement) }),
  };
}
