/** A file is one run of a sweep, and each of its tables a cell. */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { limits, nameSchema, RankwatchError, wallTimeSchema } from '@rankwatch/core';
import {
  cellOfTable,
  hasDateOf,
  hasFiguresOf,
  importedFileSchema,
  importedTableOf,
  isSameFile,
  judgedRun,
  seriesSchema,
  sweepNameSchema,
  type CellResult,
  type ImportedFile,
  type ImportedTable,
  type ImportOutcome,
  type RunRecord,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import * as z from 'zod';
import type { SweepStore, WholeRun } from '../store/sweep-store.ts';
import type { Sweeps } from './sweeps.ts';

/** One table of a run. */
export const importInput = z.object({
  name: sweepNameSchema,
  /** Names the run, so that importing it again adds nothing. */
  digest: nameSchema,
  at: wallTimeSchema,
  tool: nameSchema,
  series: seriesSchema,
  isLast: z.boolean(),
});

const filesSchema = z.array(importedFileSchema).min(1).max(limits.importFiles);

const idOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12);

function importedRun(id: string, sweep: string, at: number): RunRecord {
  return {
    id,
    sweep,
    trigger: 'import',
    status: 'finished',
    startedAt: at,
    endedAt: at,
    progress: { done: 0, total: 0 },
    current: null,
    failingCells: 0,
  };
}

/** A sweep that was renamed has taken its runs along, and with them the ids that its old name gave. */
async function idFor(store: SweepStore, sweep: string, key: string): Promise<string> {
  let id = idOf(`${sweep} ${key}`);
  while (((await store.run(id))?.sweep ?? sweep) !== sweep) id = idOf(id);
  return id;
}

/** Stores all that `fill` adds, or nothing. Resolves to its result, and the runs that changed. */
function storeBatch<Result>(
  sweeps: Sweeps,
  store: SweepStore,
  person: string,
  name: string,
  fill: (batch: Batch) => Promise<Result>,
): Promise<[Result, WholeRun[]]> {
  return sweeps.addImported(name, person, async () => {
    const batch = new Batch(store, name, await store.runs(name, Infinity));
    const result = await fill(batch);
    await store.replaceRuns(batch.changed);
    return [result, batch.changed];
  });
}

/** As release 0.1 imports: a table at a time, and with no text to know a file by, so the caller names the run. */
export async function importTable(
  sweeps: Sweeps,
  store: SweepStore,
  person: string,
  { name, digest, at, tool, series, isLast }: z.infer<typeof importInput>,
): Promise<SweepRun> {
  const [run, changed] = await storeBatch(sweeps, store, person, name, async (batch) => {
    const id = await idFor(store, name, digest);
    const formerIds = sweeps.catalog.get(name).formerNames.map((former) => idOf(`${former} ${digest}`));
    return await batch.addTable(id, formerIds, at, importedTableOf(tool, series));
  });
  if (isLast) await sweeps.concludeImport(name, changed);
  return judgedRun(run, await sweeps.history.judgementOf(name));
}

/** Stores all of them or none, and then has the sweep judged once. `json` is a list of `ImportedFile`. */
export async function importFiles(
  sweeps: Sweeps,
  store: SweepStore,
  person: string,
  { name, json }: { name: string; json: string },
): Promise<ImportOutcome[]> {
  const files = parseFiles(json);
  const [outcomes, changed] = await storeBatch(sweeps, store, person, name, async (batch) => {
    const added: ImportOutcome[] = [];
    for (const file of files) added.push(await batch.add(file));
    return added;
  });
  await sweeps.concludeImport(name, changed);
  const kept = new Set((await store.runs(name, Infinity)).map(({ id }) => id));
  return outcomes.map((each) => (kept.has(each.run) ? each : { ...each, status: 'too-old' }));
}

function parseFiles(json: string): ImportedFile[] {
  try {
    return filesSchema.parse(JSON.parse(json));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error).slice(0, 300) : 'it is not JSON';
    throw new RankwatchError('usage', `the import cannot be read: ${cause}`, error);
  }
}

/** Holds each file against the sweep's imported runs, and against the files before it. */
class Batch {
  readonly #store: SweepStore;
  readonly #sweep: string;
  readonly #now = Date.now();
  readonly #byText = new Map<string, RunRecord[]>();
  readonly #withoutSource = new Set<RunRecord>();
  readonly #cells = new Map<RunRecord, CellResult[]>();
  readonly #changed = new Set<RunRecord>();

  constructor(store: SweepStore, sweep: string, runs: RunRecord[]) {
    this.#store = store;
    this.#sweep = sweep;
    for (const run of runs) if (run.trigger === 'import') this.#index(run);
  }

  get changed(): WholeRun[] {
    return [...this.#changed].map((run) => ({ run, cells: this.#cells.get(run) ?? [] }));
  }

  async add(file: ImportedFile): Promise<ImportOutcome> {
    const { textDigest, bytesDigest } = file;
    const source = { file: file.file, textDigest, bytesDigest, importedAt: this.#now };
    const cells = file.tables.map(cellOfTable);
    const twins = this.#byText.get(textDigest) ?? [];
    const same = twins.find((run) => run.source && isSameFile(file, this.#now, run.source, run.startedAt));
    if (same) return this.#update(same, cells);

    const earlier = await this.#findByFigures(file);
    if (earlier) {
      if (hasDateOf(file, earlier.startedAt)) {
        this.#index(Object.assign(earlier, { source }));
        this.#changed.add(earlier);
      }
      return this.#update(earlier, cells, true);
    }

    const at = file.at ?? this.#now;
    const id = await idFor(this.#store, this.#sweep, `${textDigest} ${at}`);
    const run = { ...importedRun(id, this.#sweep, at), source };
    const sameTextAs = twins[0]?.id ?? null;
    this.#index(run);
    this.#put(run, cells);
    return { status: 'stored', run: id, at, sameTextAs };
  }

  /** To the run that has any of these ids, or else to a new one. */
  async addTable(id: string, formerIds: string[], at: number, table: ImportedTable): Promise<RunRecord> {
    const stored = await Promise.all([id, ...formerIds].map((each) => this.#store.run(each)));
    const run = stored.find((each) => each?.sweep === this.#sweep) ?? importedRun(id, this.#sweep, at);
    await this.#update(run, [cellOfTable(table)], true);
    return run;
  }

  async #findByFigures(file: ImportedFile): Promise<RunRecord | undefined> {
    const runs = [...this.#withoutSource];
    const dated = runs.filter(({ startedAt }) => hasDateOf(file, startedAt));
    for (const run of file.isSavedAgain ? [...dated, ...runs] : dated)
      if (hasFiguresOf(file, run.startedAt, await this.#cellsOf(run))) return run;
    return undefined;
  }

  /** A file can read differently than it did, by other names for its tests or by a newer release. */
  async #update(run: RunRecord, cells: CellResult[], keepsOthers = false): Promise<ImportOutcome> {
    const stored = new Map((await this.#cellsOf(run)).map((cell) => [cell.name, cell]));
    const isKnown = cells.every((cell) => isDeepStrictEqual(stored.get(cell.name)?.series, cell.series));
    for (const cell of cells) stored.set(cell.name, cell);
    if (!isKnown) this.#put(run, keepsOthers ? [...stored.values()] : cells);
    return {
      status: isKnown ? 'already-stored' : 'updated',
      run: run.id,
      at: run.startedAt,
      sameTextAs: null,
    };
  }

  #index(run: RunRecord): void {
    if (!run.source) return void this.#withoutSource.add(run);
    const twins = this.#byText.get(run.source.textDigest) ?? [];
    twins.push(run);
    this.#byText.set(run.source.textDigest, twins);
    this.#withoutSource.delete(run);
  }

  #put(run: RunRecord, cells: CellResult[]): void {
    run.failingCells = cells.filter(({ trials }) => trials.length > 0).length;
    this.#cells.set(run, cells);
    this.#changed.add(run);
  }

  async #cellsOf(run: RunRecord): Promise<CellResult[]> {
    const cells = this.#cells.get(run) ?? (await this.#store.cells(run.id));
    this.#cells.set(run, cells);
    return cells;
  }
}
