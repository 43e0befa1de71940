/** What a series has done over time, read by the sweep's judgement. Pages ask twice a second, so each reading is kept. */
import { median, remember } from '@rankwatch/core';
import {
  byHardware,
  changesBetween,
  compareStamps,
  hardwareOf,
  isOfTable,
  stampOfRun,
  tracksOf,
  type Acceptance,
  type CellHistory,
  type CellResult,
  type RunRecord,
  type Series,
  type SeriesKey,
  type SlowSize,
} from '@rankwatch/core/sweeps';
import type { SweepStore } from '../store/sweep-store.ts';
import type { Snapshot } from './history.ts';

/** The usual value of a series is the median of this many runs. */
const USUAL_RUNS = 10;
/** For one sweep. A page has 40 cells. */
const KEPT_READINGS = 400;

function createReadings<Value>(): (
  snapshot: Snapshot,
  key: unknown,
  read: () => Promise<Value>,
) => Promise<Value> {
  const all = new WeakMap<Snapshot, Map<string, Value>>();
  return async (snapshot, parts, read) => {
    const [kept, key] = [all.get(snapshot) ?? new Map<string, Value>(), JSON.stringify(parts)];
    all.set(snapshot, kept);
    const known = kept.get(key);
    if (known !== undefined) return known;
    const value = await read();
    if (kept.size >= KEPT_READINGS) kept.clear();
    return remember(kept, key, () => value);
  };
}

export interface Reference {
  /** What its series are held against, and what was different then. */
  reference: { table: string; sizeBytes: number; value: number }[];
  changes: string[];
}

export interface Source {
  store: SweepStore;
  snapshot: Snapshot;
  acceptances: Acceptance[];
}

const historyIn = ({ histories }: Snapshot, run: RunRecord, cell: string): CellHistory =>
  histories.find({ cell, test: null, at: stampOfRun(run).at }) ?? [];

export async function referenceIn(
  { store, snapshot }: Source,
  run: RunRecord,
  cell: CellResult,
  against: RunRecord,
): Promise<Reference> {
  const then = historyIn(snapshot, run, cell.name).find((each) => each.run === against.id);
  const other = await store.cell(against.id, then?.variant.name ?? cell.name);
  const reference = (other?.series ?? []).flatMap(({ table, rows }) =>
    rows.map(({ sizeBytes, value }) => ({ table, sizeBytes, value })),
  );
  return { reference, changes: changesBetween(other?.context ?? null, cell.context) };
}

/** The cell's sizes that have a regression which stands and had begun by that run. The run may still be under way. */
export function slowerIn(
  { snapshot }: Source,
  run: RunRecord,
  cell: CellResult,
): { table: string; sizeBytes: number }[] {
  const { histories, judgement } = snapshot;
  const [history, hardware] = [historyIn(snapshot, run, cell.name), hardwareOf(cell)];
  const standing = judgement.standing.filter((each) => histories.find(each) === history);
  return cell.series.flatMap(({ table, unit }) =>
    (standing.find((each) => isOfTable(each, { hardware, table, unit }))?.sizes ?? [])
      .filter(({ since }) => compareStamps(since, stampOfRun(run)) <= 0)
      .map(({ sizeBytes }) => ({ table, sizeBytes })),
  );
}

const usualReadings = createReadings<Reference>();

/** What was usual before the run, on like hardware: for a regression its baseline, and nothing from before an accepted level. */
export function usualBefore(
  { store, snapshot, acceptances }: Source,
  run: RunRecord,
  cell: CellResult,
): Promise<Reference> {
  return usualReadings(snapshot, [run.id, cell.name, cell.context], async () => {
    const { histories, judgement } = snapshot;
    const [stamp, history, hardware] = [
      stampOfRun(run),
      historyIn(snapshot, run, cell.name),
      hardwareOf(cell),
    ];
    const entries = await store.entries(
      history.filter((each) => compareStamps(each, stamp) < 0).slice(-USUAL_RUNS),
    );
    const standing = judgement.standing.filter((each) => histories.find(each) === history);
    const accepted = acceptances.filter((each) => histories.find(each) === history);
    const tracks = tracksOf(cell.name, byHardware(entries).get(hardware) ?? []);
    const reference = tracks.flatMap(({ table, unit, sizeBytes, points }) => {
      const key = { hardware, table, unit };
      const isThis = (size: { sizeBytes: number }): boolean => size.sizeBytes === sizeBytes;
      const slow = standing.find((each) => isOfTable(each, key))?.sizes.find(isThis);
      if (slow && compareStamps(slow.since, stamp) <= 0) return { table, sizeBytes, value: slow.before };
      const acceptance = accepted.findLast((each) => isOfTable(each, key));
      const own = acceptance?.sizes.find(isThis);
      const from = acceptance?.through === null ? acceptance.from : own?.from;
      const usual =
        from && compareStamps(from, stamp) <= 0
          ? points.filter((point) => compareStamps(point, from) >= 0)
          : points;
      const value = usual.length > 0 ? median(usual.map((point) => point.value)) : own?.level;
      return value === undefined ? [] : { table, sizeBytes, value };
    });
    return { reference, changes: changesBetween(entries.at(-1)?.context ?? null, cell.context) };
  });
}

export interface Trend {
  unit: Series['unit'];
  /** `level` is null in a run that has not been judged yet. */
  points: {
    run: string;
    at: number;
    value: number;
    low: number;
    high: number;
    level: number | null;
    changes: string[];
  }[];
  regression: Pick<SlowSize, 'before' | 'after' | 'since' | 'worsened'> | null;
  /** The level that was last accepted, and its first run. */
  accepted: { level: number; from: string; by: string | null; at: number | null } | null;
  hasEnoughHistory: boolean;
  /** Runs on other hardware, which are left out. */
  unlikeRuns: number;
}

export interface TrendChoice {
  cell: string;
  table: string;
  sizeBytes: number;
}

const trendReadings = createReadings<Trend | null>();

/** Of the series that `run` measured. With no run, of the one that has a regression there, or else of the latest. */
export function trendOf(
  { store, snapshot, acceptances }: Source,
  { cell, table, sizeBytes }: TrendChoice,
  run?: RunRecord,
): Promise<Trend | null> {
  return trendReadings(snapshot, [cell, table, sizeBytes, run?.id], async () => {
    const { histories, judgement } = snapshot;
    const isChosen = (track: Omit<TrendChoice, 'cell'>): boolean =>
      track.table === table && track.sizeBytes === sizeBytes;
    const slow = judgement.standing.findLast(
      (each) => each.cell === cell && each.sizes.some((size) => isChosen({ ...each, ...size })),
    );
    const history =
      histories.find(slow && !run ? slow : { cell, test: null, at: run ? stampOfRun(run).at : Infinity }) ??
      [];
    const entries = (await store.entries(history)).filter(({ series }) => series.length > 0);
    const measuring = entries.filter(({ series }) =>
      series.some((each) => each.table === table && each.rows.some((row) => row.sizeBytes === sizeBytes)),
    );
    const [own, latest] = [measuring.find((each) => each.run === run?.id), measuring.at(-1)];
    if (!latest) return null;
    const hardware =
      !own && slow && histories.find(slow) === history ? slow.hardware : hardwareOf(own ?? latest);
    const alike = byHardware(entries).get(hardware) ?? [];
    const track = tracksOf(cell, alike).findLast(isChosen);
    if (!track) return null;

    const appearances = new Set(history.map((each) => `${each.run} ${each.variant.name}`));
    const judged = judgement.cells
      .find((each) => appearances.has(`${each.run} ${each.cell}`))
      ?.tracks.find((each) => isChosen(each) && each.hardware === hardware && each.unit === track.unit);
    const places = new Map(judgement.runs.map((each, place) => [each.run, place]));
    const isOwn = (key: SeriesKey): boolean =>
      histories.find(key) === history && isOfTable(key, { hardware, table, unit: track.unit });
    const isThis = (size: { sizeBytes: number }): boolean => size.sizeBytes === sizeBytes;
    const acceptance = acceptances.findLast(isOwn);
    const accepted = acceptance?.sizes.find(isThis);
    return {
      regression: judgement.standing.find(isOwn)?.sizes.find(isThis) ?? null,
      accepted:
        acceptance && accepted
          ? { level: accepted.level, from: accepted.from.run, by: acceptance.by, at: acceptance.acceptedAt }
          : null,
      unit: track.unit,
      points: track.points.map(({ run: id, at, value, values, context }, index) => ({
        run: id,
        at,
        value,
        low: Math.min(...values),
        high: Math.max(...values),
        level: judged?.levels.findLast(({ from }) => from <= (places.get(id) ?? -1))?.level ?? null,
        changes: changesBetween(track.points[index - 1]?.context ?? null, context),
      })),
      hasEnoughHistory: judged?.hasEnoughHistory ?? false,
      unlikeRuns: entries.length - alike.length,
    };
  });
}
