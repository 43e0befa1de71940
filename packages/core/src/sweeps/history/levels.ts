/** The levels that a sweep's series have had. It knows nothing of baselines, or of which level is a regression. */
import { percentile } from '../../statistics/summary.ts';
import type { Series } from '../results.ts';
import {
  findStretches,
  LEAST_AFTER,
  LEAST_BEFORE,
  noiseOf,
  sharedNoise,
  type Noise,
  type Stretch,
} from './steps.ts';
import { slownessOf, type Track } from './tracks.ts';

/** A slowdown of this factor needs no history beyond this many measurements on either side, repeats included. */
const GROSS_FACTOR = 2;
const GROSS_MEASUREMENTS = 5;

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

/** For each track, in its own unit. The sizes of one table are judged together, so give all of a cell's tracks at once. */
export const levelsOf = (tracks: readonly Track[], company: Company): Stretch[][] =>
  tracks.map((track) => levelsOfOne(track, company));

function levelsOfOne(track: Track, { shared, count }: Company): Stretch[] {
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
