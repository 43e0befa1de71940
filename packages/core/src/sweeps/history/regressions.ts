import { groupBy } from '../../collections/memo.ts';
import { percentile } from '../../statistics/summary.ts';
import type { CellResult, Context, Regression, Series } from '../results.ts';
import {
  findStretches,
  LEAST_AFTER,
  LEAST_BEFORE,
  LEAST_STEP,
  noiseOf,
  sharedNoise,
  type Noise,
  type Stretch,
} from './steps.ts';

/** A slowdown of this factor needs no history beyond this many measurements on either side, repeats included. */
const GROSS_FACTOR = 2;
const GROSS_MEASUREMENTS = 5;

/** One cell in one run of its sweep. */
export interface Entry extends Pick<CellResult, 'series' | 'context'> {
  run: string;
  at: number;
}

/** One size of one table of one cell, over time. */
export interface Track {
  cell: string;
  table: string;
  unit: Series['unit'];
  sizeBytes: number;
  points: (Pick<Entry, 'run' | 'at' | 'context'> & Pick<Series['rows'][number], 'value' | 'values'>)[];
}

/** The sizes that the latest entry has, on the hardware that it had. `entries` are oldest first. */
export function tracksOf(cell: string, entries: readonly Entry[]): Track[] {
  const measured = entries.filter(({ series }) => series.length > 0);
  const latest = measured.at(-1);
  const tracks = new Map<string, Track>();
  for (const { table, unit, rows } of latest?.series ?? [])
    for (const { sizeBytes } of rows)
      tracks.set(`${table} ${unit} ${sizeBytes}`, { cell, table, unit, sizeBytes, points: [] });
  for (const { run, at, context, series } of measured.filter(
    (entry) => entry.context?.hardware === latest?.context?.hardware,
  )) {
    for (const { table, unit, rows } of series)
      for (const { sizeBytes, value, values } of rows)
        if (value > 0)
          tracks.get(`${table} ${unit} ${sizeBytes}`)?.points.push({ run, at, context, value, values });
  }
  return [...tracks.values()].filter(({ points }) => points.length > 0);
}

/** The logarithm of the time that it takes. */
export const slownessOf = (value: number, unit: Series['unit']): number =>
  (unit === 'us' ? 1 : -1) * Math.log(value);
const valueOf = (slowness: number, unit: Series['unit']): number =>
  Math.exp((unit === 'us' ? 1 : -1) * slowness);

const slownesses = ({ points, unit }: Track): number[] => points.map(({ value }) => slownessOf(value, unit));
export const hasEnoughHistory = ({ points }: Track): boolean => points.length >= LEAST_BEFORE + LEAST_AFTER;

/** What judging one track needs to know of all the sweep's. */
export interface Company {
  shared: Noise;
  count: number;
}

export const noisesOf = (tracks: readonly Track[]): Noise[] =>
  tracks.filter(hasEnoughHistory).map((track) => noiseOf(slownesses(track)));
export const companyOf = (noises: readonly Noise[]): Company => ({
  shared: sharedNoise(noises),
  count: Math.max(1, noises.length),
});

/** The levels that a track has had, in its own unit. */
export function levelsOf(track: Track, { shared, count }: Company): Stretch[] {
  const values = slownesses(track);
  const found = hasEnoughHistory(track)
    ? findStretches(values, shared, count)
    : [{ from: 0, level: percentile(values, 50) }];
  return [...found, ...grossStep(track, found.at(-1)?.from ?? 0)].map(({ from, level }) => ({
    from,
    level: valueOf(level, track.unit),
  }));
}

/** The last runs, if every repeat in them took twice as long as was usual, and longer than any in the run before. */
function grossStep({ points, unit }: Track, start: number): Stretch[] {
  const runs = points
    .slice(start)
    .map(({ values }) => values.filter((value) => value > 0).map((value) => slownessOf(value, unit)));
  for (let from = Math.max(1, runs.length - LEAST_BEFORE - LEAST_AFTER); from < runs.length; from++) {
    const [before, after] = [runs.slice(0, from).flat(), runs.slice(from).flat()];
    const bar = Math.max(percentile(before, 50) + Math.log(GROSS_FACTOR), ...(runs[from - 1] ?? []));
    if (Math.min(before.length, after.length) >= GROSS_MEASUREMENTS && Math.min(...after) > bar)
      return [{ from: start + from, level: percentile(after, 50) }];
  }
  return [];
}

/** One for each table of a cell that has a size slower than it has been. */
export function regressionsOf(tracks: readonly Track[], company: Company): Regression[] {
  const slower = tracks.flatMap((track) => regressionOf(track, company) ?? []);
  return [...groupBy(slower, ({ cell, table }) => `${cell} ${table}`).values()].flatMap((alike) => {
    const [worst] = alike.toSorted((a, b) => b.slowdown - a.slowdown);
    return worst ? { ...worst, sizes: alike.map(({ sizeBytes }) => sizeBytes) } : [];
  });
}

function regressionOf(track: Track, company: Company): Regression | undefined {
  const { cell, table, unit, sizeBytes, points } = track;
  const levels = levelsOf(track, company);
  const after = levels.at(-1)?.level ?? 0;
  const stepFrom = (level: number): number => slownessOf(after, unit) - slownessOf(level, unit);
  const faster = levels.findLastIndex(({ level }) => stepFrom(level) >= LEAST_STEP);
  const [before, from] = [levels[faster]?.level, levels[faster + 1]?.from ?? 0];
  const first = points[from];
  if (before === undefined || !first) return undefined;
  const changes = changesBetween(points[from - 1]?.context ?? null, first.context);
  return {
    cell,
    table,
    unit,
    sizes: [sizeBytes],
    sizeBytes,
    before,
    after,
    slowdown: Math.expm1(stepFrom(before)),
    since: { run: first.run, at: first.at },
    changes,
  };
}

const CONTEXT_FIELDS = ['hardware', 'library', 'kernel', 'drivers', 'firmware', 'settings', 'hosts'] as const;

/** As `library: Open MPI v4.1.4 → Open MPI v5.0.1`. */
export function changesBetween(before: Context | null, after: Context | null): string[] {
  return CONTEXT_FIELDS.flatMap((field) => {
    if (!before || !after || before[field] === after[field]) return [];
    const only = (one: string, other: string): string =>
      one
        .split('; ')
        .filter((part) => !other.split('; ').includes(part))
        .join('; ') || 'none';
    return `${field}: ${only(before[field], after[field])} → ${only(after[field], before[field])}`;
  });
}
