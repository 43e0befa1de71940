/** What the pages and the commands show of sweeps. */
import { formatCommand, percentile, RankwatchError } from '@rankwatch/core';
import {
  changesBetween,
  countCells,
  failureRateOf,
  hasEnoughHistory,
  levelsOf,
  tracksOf,
  type CellResult,
  type Regression,
  type Schedule,
  type Series,
  type SweepResult,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';
import type { Catalog } from './catalog.ts';
import { judgedTracks } from './judge.ts';

const CELLS_A_PAGE = 40;
/** The usual value of a series is the median of this many runs. */
const USUAL_RUNS = 10;

export interface SweepListing extends Pick<StoredSweep, 'name' | 'owner' | 'isAdded' | 'isPaused' | 'dueAt'> {
  /** The benchmark or the command. Null where it holds only what was imported. */
  subject: string | null;
  schedule: Schedule | null;
  cellCount: number;
  regressions: Regression[];
  latest: SweepRun | null;
}

export async function listingOf(
  catalog: Catalog,
  store: SweepStore,
  stored: StoredSweep,
): Promise<SweepListing> {
  const { name, owner, isAdded, isPaused, dueAt, regressions } = stored;
  const sweep = catalog.definitionOf(stored);
  const [latest = null] = await store.runs(name, 1);
  const subject = sweep ? (sweep.benchmark ?? formatCommand(sweep.command)) : null;
  const cellCount = sweep ? countCells(sweep) : await store.countCells(latest?.id ?? '');
  return {
    name,
    owner,
    isAdded,
    isPaused,
    dueAt,
    subject,
    schedule: sweep?.schedule ?? null,
    cellCount,
    regressions,
    latest,
  };
}

/** The latest, unless one is named. */
export async function findSweepRun(
  store: SweepStore,
  name: string,
  id: string | undefined,
): Promise<SweepRun> {
  const run = id === undefined ? (await store.runs(name, 1))[0] : await store.run(id);
  if (run?.sweep === name) return run;
  throw new RankwatchError(
    'not-found',
    id === undefined ? `the sweep ${name} has not run yet` : `the sweep ${name} has no run ${id}`,
  );
}

export async function resultOf(store: SweepStore, run: SweepRun): Promise<SweepResult> {
  return {
    schemaVersion: 1,
    ...run,
    cells: (await store.cells(run.id)).map((cell) => ({ ...cell, failureRate: failureRateOf(cell.trials) })),
  };
}

export interface ComparedCell extends CellResult {
  /** What its series are held against, and what was different then. */
  reference: { table: string; sizeBytes: number; value: number }[];
  changes: string[];
}

/** Against another run, or else against what was usual before this one, on like hardware. */
async function compareCells(
  store: SweepStore,
  run: SweepRun,
  against: SweepRun | undefined,
  page: number,
): Promise<ComparedCell[]> {
  const cells = await store.cells(run.id, { offset: page * CELLS_A_PAGE, limit: CELLS_A_PAGE });
  const compared = cells.map(async (cell) => {
    if (against) {
      const other = await store.cell(against.id, cell.name);
      const reference = (other?.series ?? []).flatMap(({ table, rows }) =>
        rows.map(({ sizeBytes, value }) => ({ table, sizeBytes, value })),
      );
      return { ...cell, reference, changes: changesBetween(other?.context ?? null, cell.context) };
    }
    const history = await store.history(run.sweep, cell.name, run.startedAt, USUAL_RUNS + 1);
    const reference = tracksOf(cell.name, history).flatMap(({ table, sizeBytes, points }) => {
      const earlier = points.filter((point) => point.run !== run.id).map(({ value }) => value);
      return earlier.length > 0 ? { table, sizeBytes, value: percentile(earlier, 50) } : [];
    });
    return { ...cell, reference, changes: changesBetween(history.at(-2)?.context ?? null, cell.context) };
  });
  return Promise.all(compared);
}

export interface SweepView extends SweepListing {
  runs: Pick<SweepRun, 'id' | 'startedAt' | 'status' | 'failingCells'>[];
  run: SweepRun | null;
  /** One page of them. */
  cells: ComparedCell[];
  pages: number;
}

export async function sweepView(
  catalog: Catalog,
  store: SweepStore,
  choice: { name: string; run?: string | undefined; against?: string | undefined; page: number },
): Promise<SweepView> {
  const listing = await listingOf(catalog, store, await catalog.linkedTo(choice.name, choice.run));
  const { name } = listing;
  const run = listing.latest && (await findSweepRun(store, name, choice.run));
  const against = choice.against === undefined ? undefined : await findSweepRun(store, name, choice.against);
  return {
    ...listing,
    runs: (await store.runs(name)).map(({ id, startedAt, status, failingCells }) => ({
      id,
      startedAt,
      status,
      failingCells,
    })),
    run,
    cells: run ? await compareCells(store, run, against, choice.page) : [],
    pages: Math.ceil((await store.countCells(run?.id ?? '')) / CELLS_A_PAGE),
  };
}

export interface Trend {
  unit: Series['unit'];
  /** `level` is null before the accepted baseline. */
  points: {
    run: string;
    at: number;
    value: number;
    low: number;
    high: number;
    level: number | null;
    changes: string[];
  }[];
  hasEnoughHistory: boolean;
  /** Runs on other hardware than the latest's, which are left out. */
  unlikeRuns: number;
}

export async function trendOf(
  store: SweepStore,
  sweep: StoredSweep,
  { cell, table, sizeBytes }: { cell: string; table: string; sizeBytes: number },
): Promise<Trend | null> {
  const isChosen = (track: { table: string; sizeBytes: number }): boolean =>
    track.table === table && track.sizeBytes === sizeBytes;
  const history = (await store.history(sweep.name, cell)).filter(({ series }) => series.length > 0);
  const [whole, judged] = [
    tracksOf(cell, history).find(isChosen),
    (await judgedTracks(store, sweep, cell)).find(isChosen),
  ];
  if (!whole || !judged) return null;
  const [levels = []] = levelsOf([judged], sweep.company);
  const skipped = whole.points.length - judged.points.length;
  return {
    unit: whole.unit,
    points: whole.points.map(({ run, at, value, values, context }, index) => ({
      run,
      at,
      value,
      low: Math.min(...values),
      high: Math.max(...values),
      level: levels.findLast(({ from }) => from <= index - skipped)?.level ?? null,
      changes: changesBetween(whole.points[index - 1]?.context ?? null, context),
    })),
    hasEnoughHistory: hasEnoughHistory(judged),
    unlikeRuns: history.filter(({ context }) => context?.hardware !== history.at(-1)?.context?.hardware)
      .length,
  };
}
