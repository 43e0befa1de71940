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
import * as z from 'zod';
import type { Database } from './database.ts';

const storedSweepSchema = z.object({
  name: z.string(),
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
  all(): StoredSweep[];
  save(sweep: StoredSweep): void;
  /** With all of its history. */
  remove(name: string): void;
  /** Newest first. */
  runs(sweep: string, limit?: number): SweepRun[];
  run(id: string): SweepRun | undefined;
  saveRun(run: SweepRun, cells?: CellResult[]): void;
  /** In the order of the matrix. A page has the failing ones first. */
  cells(run: string, page?: { offset: number; limit: number }): CellResult[];
  countCells(run: string): number;
  cell(run: string, name: string): CellResult | undefined;
  /** The last `limit` up to `untilAt`, oldest first. */
  history(sweep: string, cell: string, untilAt?: number, limit?: number): Entry[];
}

const rowOf = <Value>(schema: z.ZodType<Value>): z.ZodType<Value> =>
  z
    .object({ record: z.string() })
    .transform(({ record }): unknown => JSON.parse(record))
    .pipe(schema);

const [sweepRow, runRow, cellRow] = [
  rowOf(storedSweepSchema),
  rowOf(sweepRunSchema),
  rowOf(cellResultSchema),
];
const entryRow = rowOf(
  cellResultSchema.pick({ series: true, context: true }).extend({ run: z.string(), at: z.number() }),
);

export function createSweepStore(database: Database): SweepStore {
  return {
    all: () => database.select(sweepRow, 'SELECT record FROM sweeps ORDER BY name'),
    save: (sweep) =>
      database.run(
        'INSERT INTO sweeps VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET record = ?2',
        sweep.name,
        JSON.stringify(sweep),
      ),
    remove: (name) => database.run('DELETE FROM sweeps WHERE name = ?', name),
    runs: (sweep, limit = limits.sweepRuns) =>
      database.select(
        runRow,
        'SELECT record FROM sweep_runs WHERE sweep = ? ORDER BY started_at DESC, rowid DESC LIMIT ?',
        sweep,
        limit,
      ),
    run: (id) => database.select(runRow, 'SELECT record FROM sweep_runs WHERE id = ?', id)[0],
    saveRun: (run, cells = []) =>
      database.transaction(() => {
        database.run(
          'INSERT INTO sweep_runs VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET started_at = ?3, record = ?4',
          run.id,
          run.sweep,
          run.startedAt,
          JSON.stringify(run),
        );
        for (const cell of cells) {
          const sql =
            'INSERT INTO sweep_cells VALUES (?1, ?2, ?3, ?4) ON CONFLICT (run, name) DO UPDATE SET is_failing = ?3, record = ?4';
          database.run(
            sql,
            run.id,
            cell.name,
            Number(failureRateOf(cell.trials).failures > 0),
            JSON.stringify(cell),
          );
        }
        if (run.endedAt !== null)
          database.run(
            'DELETE FROM sweep_runs WHERE id IN (SELECT id FROM sweep_runs WHERE sweep = ? ORDER BY started_at DESC LIMIT -1 OFFSET ?)',
            run.sweep,
            limits.sweepRuns,
          );
      }),
    cells: (run, page) =>
      database.select(
        cellRow,
        `SELECT record FROM sweep_cells WHERE run = ? ORDER BY ${page ? 'is_failing DESC,' : ''} rowid LIMIT ? OFFSET ?`,
        run,
        page?.limit ?? -1,
        page?.offset ?? 0,
      ),
    countCells: (run) =>
      database.select(
        z.object({ count: z.number() }),
        'SELECT count(*) AS count FROM sweep_cells WHERE run = ?',
        run,
      )[0]?.count ?? 0,
    cell: (run, name) =>
      database.select(cellRow, 'SELECT record FROM sweep_cells WHERE run = ? AND name = ?', run, name)[0],
    history: (sweep, cell, untilAt = Number.MAX_SAFE_INTEGER, limit = limits.sweepRuns) =>
      database
        .select(
          entryRow,
          `SELECT json_set(cells.record, '$.run', id, '$.at', started_at) AS record FROM sweep_runs JOIN sweep_cells AS cells ON cells.run = id
           WHERE sweep = ? AND name = ? AND started_at <= ? ORDER BY started_at DESC, sweep_runs.rowid DESC LIMIT ?`,
          sweep,
          cell,
          untilAt,
          limit,
        )
        .toReversed(),
  };
}
