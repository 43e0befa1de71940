/** What the pages and the commands show of sweeps. */
import { formatCommand, RankwatchError } from '@rankwatch/core';
import {
  countCells,
  failureRateOf,
  judgedRun,
  regressionOf,
  type CellResult,
  type Regression,
  type RunRecord,
  type Schedule,
  type SweepResult,
  type SweepRun,
} from '@rankwatch/core/sweeps';
import type { StoredSweep } from '../store/sweep-store.ts';
import type { Sweeps } from './sweeps.ts';
import {
  referenceIn,
  slowerIn,
  trendOf,
  usualBefore,
  type Reference,
  type Trend,
  type TrendChoice,
} from './trend.ts';

const CELLS_A_PAGE = 40;

export interface SweepListing extends Pick<StoredSweep, 'name' | 'owner' | 'isAdded' | 'isPaused' | 'dueAt'> {
  /** The benchmark or the command. Null where it holds only what was imported. */
  subject: string | null;
  schedule: Schedule | null;
  cellCount: number;
  regressions: Regression[];
  /** The run under way, or else the newest. An import does not take the place of a run that failed. */
  latest: SweepRun | null;
}

export async function listingOf(sweeps: Sweeps, stored: StoredSweep): Promise<SweepListing> {
  const { name, owner, isAdded, isPaused, dueAt } = stored;
  const sweep = sweeps.catalog.definitionOf(stored);
  const latest = await latestOf(sweeps, name);
  const subject = sweep ? (sweep.benchmark ?? formatCommand(sweep.command)) : null;
  const cellCount = sweep ? countCells(sweep) : await sweeps.store.countCells(latest?.id ?? '');
  const judgement = await sweeps.history.judgementOf(name);
  return {
    name,
    owner,
    isAdded,
    isPaused,
    dueAt,
    subject,
    schedule: sweep?.schedule ?? null,
    cellCount,
    regressions: judgement.standing.flatMap((each) => regressionOf(each) ?? []),
    latest: latest ? judgedRun(latest, judgement) : null,
  };
}

/** Without those that were removed or renamed while they waited for their judgement. */
export async function listingsOf(sweeps: Sweeps): Promise<SweepListing[]> {
  const listings = sweeps.catalog.all().map((sweep) =>
    listingOf(sweeps, sweep).catch((error: unknown) => {
      if (sweeps.catalog.find(sweep.name)) throw error;
      return [];
    }),
  );
  return (await Promise.all(listings)).flat();
}

async function latestOf(sweeps: Sweeps, name: string): Promise<RunRecord | undefined> {
  const underWay = sweeps.runUnderWay(name);
  if (underWay !== undefined) return sweeps.store.run(underWay);
  const [newest] = await sweeps.store.runs(name, 1);
  if (newest?.trigger !== 'import' || !sweeps.catalog.find(name)?.text) return newest;
  const own = (await sweeps.store.runs(name)).find(({ trigger }) => trigger !== 'import');
  return own && own.failingCells > 0 ? own : newest;
}

/** The latest, unless one is named. */
export async function findSweepRun(sweeps: Sweeps, name: string, id: string | undefined): Promise<SweepRun> {
  const run = id === undefined ? await latestOf(sweeps, name) : await sweeps.store.run(id);
  if (run?.sweep === name) return judgedRun(run, await sweeps.history.judgementOf(name));
  throw new RankwatchError(
    'not-found',
    id === undefined ? `the sweep ${name} has not run yet` : `the sweep ${name} has no run ${id}`,
  );
}

type Accepted = SweepResult['accepted'][number];

const acceptedOf = ({ acceptances }: StoredSweep): Accepted[] =>
  acceptances.map(({ cell, table, sizes, by, acceptedAt }) => ({
    cell,
    table,
    sizes: sizes.map(({ sizeBytes }) => sizeBytes),
    by,
    at: acceptedAt,
  }));

export async function resultOf(sweeps: Sweeps, run: SweepRun): Promise<SweepResult> {
  const cells = await sweeps.store.cells(run.id);
  return {
    schemaVersion: 1,
    ...run,
    accepted: acceptedOf(sweeps.catalog.get(run.sweep)),
    cells: cells.map((cell) => ({ ...cell, failureRate: failureRateOf(cell.trials) })),
  };
}

export interface ComparedCell extends CellResult, Reference {
  slower: { table: string; sizeBytes: number }[];
}

/** Against another run, or else against what was usual before this one. */
async function compareCells(
  { store, history, catalog }: Sweeps,
  run: SweepRun,
  against: SweepRun | undefined,
  page: number,
): Promise<ComparedCell[]> {
  const snapshot = await history.snapshotOf(run.sweep);
  const source = { store, snapshot, acceptances: catalog.get(run.sweep).acceptances };
  const cells = await store.cells(run.id, {
    offset: page * CELLS_A_PAGE,
    limit: CELLS_A_PAGE,
    slower: run.regressions.map(({ cell }) => cell),
  });
  const compared = cells.map(async (cell) => ({
    ...cell,
    slower: slowerIn(source, run, cell),
    ...(await (against ? referenceIn(source, run, cell, against) : usualBefore(source, run, cell))),
  }));
  return Promise.all(compared);
}

export interface SweepView extends SweepListing {
  runs: Pick<SweepRun, 'id' | 'trigger' | 'startedAt' | 'status' | 'failingCells'>[];
  run: SweepRun | null;
  accepted: Accepted[];
  /** One page of them. */
  cells: ComparedCell[];
  pages: number;
}

export async function sweepView(
  sweeps: Sweeps,
  choice: { name: string; run?: string | undefined; against?: string | undefined; page: number },
): Promise<SweepView> {
  const { catalog, store } = sweeps;
  const stored = await catalog.linkedTo(choice.name, choice.run);
  const listing = await listingOf(sweeps, stored);
  const { name } = listing;
  const run = listing.latest && (await findSweepRun(sweeps, name, choice.run));
  const against = choice.against === undefined ? undefined : await findSweepRun(sweeps, name, choice.against);
  return {
    ...listing,
    runs: (await store.runs(name)).map(({ id, trigger, startedAt, status, failingCells }) => ({
      id,
      trigger,
      startedAt,
      status,
      failingCells,
    })),
    run,
    accepted: acceptedOf(stored),
    cells: run ? await compareCells(sweeps, run, against, choice.page) : [],
    pages: Math.ceil((await store.countCells(run?.id ?? '')) / CELLS_A_PAGE),
  };
}

export async function trendView(
  { catalog, store, history }: Sweeps,
  choice: TrendChoice & { name: string; run?: string | undefined },
): Promise<Trend | null> {
  const { name, acceptances } = await catalog.linkedTo(choice.name, choice.run);
  const run = choice.run === undefined ? undefined : await store.run(choice.run);
  return trendOf({ store, snapshot: await history.snapshotOf(name), acceptances }, choice, run);
}
