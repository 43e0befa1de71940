/** The levels that a sweep's series have had. It knows nothing of baselines, or of which level is a regression. */
import { groupBy, remember } from '../../collections/memo.ts';
import { median } from '../../statistics/summary.ts';
import {
  badRunsAmong,
  commonOf,
  joinOffsets,
  noiseOfOffsets,
  type Common,
  type Offsets,
} from './bad-runs.ts';
import { countIndependent, noiseOf, sharedNoise, type Noise } from './noise.ts';
import { startOf } from './start.ts';
import { findStretches, type Stretch } from './steps.ts';
import { slownessOf, type Track } from './tracks.ts';

/** With fewer runs, the noise of a series is not known. */
const RUNS_TO_JUDGE = 9;
/** A slowdown of this factor need last only for these runs, with these measurements on either side, repeats included. */
const GROSS = { factor: 2, runs: 2, measurements: 5 };

/** Between starts that fit nearly alike, that one is taken where other sizes step, or where something recorded changed. */
const PRIOR = { perPeers: 2, changed: 2 };

export const hasEnoughHistory = ({ points }: Track): boolean => points.length >= RUNS_TO_JUDGE;

const slownesses = ({ points, unit }: Track): number[] => points.map(({ value }) => slownessOf(value, unit));

function offsetsOf(track: Track): Offsets {
  const values = slownesses(track);
  const usual = median(values);
  return track.points.map(({ run, at }, index) => ({ run, at, offset: (values[index] ?? usual) - usual }));
}

/** What one cell adds to the judging of the others. It is small, where all cells' tracks would not fit in memory. */
export interface Survey {
  noises: Noise[];
  offsets: Offsets;
}

export function surveyOf(tracks: readonly Track[]): Survey {
  const judged = tracks.filter(hasEnoughHistory);
  return {
    noises: judged.map((track) => noiseOf(slownesses(track))),
    offsets: joinOffsets(judged.map(offsetsOf)),
  };
}

/** What judging one track needs to know of all the sweep's. */
export interface Company {
  shared: Noise;
  count: number;
  common: Common;
}

export function companyOf(surveys: readonly Survey[]): Company {
  const noises = surveys.flatMap((survey) => survey.noises);
  const cells = surveys.map(({ offsets }) => offsets).filter(({ length }) => length > 0);
  const independent = Math.min(
    countIndependent(noises, noiseOfOffsets(joinOffsets(cells))),
    surveys.reduce((sum, each) => sum + countIndependent(each.noises, noiseOfOffsets(each.offsets)), 0),
  );
  return {
    shared: sharedNoise(noises, independent),
    count: Math.max(1, noises.length),
    common: commonOf(cells),
  };
}

/** For each track, in its own unit. The sizes of one table are judged together, so give all of a cell's tracks at once. */
export function levelsOf(tracks: readonly Track[], company: Company): Stretch[][] {
  const tables = groupBy(tracks.filter(hasEnoughHistory), ({ cell, table }) => `${cell} ${table}`);
  const found = new Map([...tables.values()].flatMap((sizes) => stretchesOfTable(sizes, company)));
  return tracks.map((track) =>
    (found.get(track) ?? [{ from: 0, level: median(slownesses(track)) }])
      .flatMap((stretch, index, all) => splitAtGrossStep(track, stretch, all[index + 1]?.from))
      .map(({ from, level }) => ({ from, level: Math.exp(track.unit === 'us' ? level : -level) })),
  );
}

/** Each size is searched alone, and again knowing where the others step: a change seldom touches just one. */
function stretchesOfTable(sizes: readonly Track[], company: Company): [Track, Stretch[]][] {
  const commons = [company.common, commonOf(sizes.map(offsetsOf))];
  const known = new Map<string, Set<string>>();
  function search(track: Track, peersAt: (run: string) => number): Stretch[] {
    const runs = track.points.map(({ run }) => run);
    const badRuns = remember(
      known,
      runs.join(),
      () => new Set(commons.flatMap((each) => badRunsAmong(runs, each))),
    );
    return stretchesOf(track, { ...company, badRuns, peersAt });
  }
  const alone = sizes.map((track): [Track, Stretch[]] => [track, search(track, () => 0)]);
  const startsOf = ([{ points }, stretches]: [Track, Stretch[]]): (string | undefined)[] =>
    stretches.slice(1).map(({ from }) => points[from]?.run);
  const starts = groupBy(alone.flatMap(startsOf), (run) => run);
  if (starts.size === 0 || sizes.length === 1) return alone;
  return alone.map((each) => {
    const own = startsOf(each);
    return [each[0], search(each[0], (run) => (starts.get(run)?.length ?? 0) - Number(own.includes(run)))];
  });
}

interface Surroundings extends Company {
  badRuns: ReadonlySet<string>;
  /** How many other sizes of the table step in that run. */
  peersAt: (run: string) => number;
}

function stretchesOf(track: Track, { shared, count, badRuns, peersAt }: Surroundings): Stretch[] {
  const { points } = track;
  const values = slownesses(track);
  const isBadRun = (index: number): boolean => badRuns.has(points[index]?.run ?? '');
  const peersOf = (index: number): number => peersAt(points[index]?.run ?? '');
  const hasChanged = (index: number): boolean =>
    JSON.stringify(points[index]?.context) !== JSON.stringify(points[index - 1]?.context);
  const kept = [...values.keys()].filter((index) => !isBadRun(index));
  const keptValues = values.filter((_, index) => !isBadRun(index));
  const { stretches: found, sigma } = findStretches(keptValues, {
    shared,
    seriesCount: count,
    withBadRuns: (from, to) => values.slice(kept[from], kept[to]),
    peers: new Map(kept.flatMap((index, place) => (peersOf(index) > 0 ? [[place, peersOf(index)]] : []))),
  });
  const dating = {
    values,
    sigma,
    isBadRun,
    priorOf: (index: number): number =>
      PRIOR.perPeers * Math.log1p(peersOf(index)) + (hasChanged(index) ? PRIOR.changed : 0),
  };
  let from = 0;
  return found.map(({ from: place, level }, index) => {
    const [before, to] = [
      found[index - 1]?.level,
      kept[found[index + 1]?.from ?? kept.length] ?? values.length,
    ];
    if (before !== undefined)
      from = startOf({ at: kept[place] ?? 0, from, to, before, after: level }, dating);
    return { from, level };
  });
}

/**
 * At the run from which every repeat took twice as long as was usual, and longer than any in the run before. The repeats
 * of one run share its bad luck, so one run is never enough.
 */
function splitAtGrossStep({ points, unit }: Track, stretch: Stretch, to: number | undefined): Stretch[] {
  const some = points.slice(stretch.from, to);
  const medians = some.map(({ value }) => slownessOf(value, unit));
  if ((medians.at(-1) ?? 0) - Math.min(...medians) < Math.log(GROSS.factor)) return [stretch];
  const runs = some.map(({ values }) =>
    values.filter((value) => value > 0).map((value) => slownessOf(value, unit)),
  );
  let [fastest, found] = [Infinity, [stretch]];
  for (let at = runs.length - 1; at > 0; at--) {
    fastest = Math.min(fastest, ...(runs[at] ?? []));
    if (runs.length - at < GROSS.runs || fastest <= Math.max(...(runs[at - 1] ?? []))) continue;
    const [before, after] = [runs.slice(0, at).flat(), runs.slice(at).flat()];
    const level = median(before);
    if (
      Math.min(before.length, after.length) >= GROSS.measurements &&
      fastest > level + Math.log(GROSS.factor)
    )
      found = [
        { ...stretch, level },
        { from: stretch.from + at, level: median(after) },
      ];
  }
  return found;
}
