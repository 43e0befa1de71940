/**
 * Finds where the level of a series changes for good. Values are logarithms, and larger is slower. Each is taken to be
 * normal noise around the level, or now and then a spike that may be anywhere, and a step is held against no step by
 * their likelihoods. A spike thus costs either side the same, however large it is. docs/performance.md has the measured rates.
 */
import { mean, percentile } from '../../statistics/summary.ts';

export const LEAST_BEFORE = 6;
export const LEAST_AFTER = 3;
/** Anything smaller is not worth anybody's morning, however sure it is. */
export const LEAST_STEP = Math.log(1.05);

/** How likely a spike is, for each unit of the logarithm. A value within `NEAR` times the noise is hardly ever one. */
const SPIKE_DENSITY = { near: 0.001, far: 0.03 };
const NEAR = 5;
/** No series is taken for steadier than this. It also keeps rounded figures from looking exact. */
const LEAST_NOISE = 0.004;
/** The log-likelihood ratio that one series must reach. Among n series it is higher by ln n, which is Bonferroni's correction. */
const THRESHOLD = 2.9;
/** A step further back must reach up to this much more, since there are many such places for chance to choose from. */
const OLD_STEP_COST = 3;
/** So must one that has only just lasted long enough, since the next run will tell better. */
const NEW_STEP_COST = 2;
/** A step with no more values than this after it is fresh. */
const FRESH = LEAST_AFTER + 1;
/** How many differences the other series' noise may count for, at most. */
const MOST_BORROWED = 200;

export interface Noise {
  variance: number;
  /** Degrees of freedom. */
  weight: number;
}

/**
 * From the differences of neighbours, of which a step touches only one. Those that reach a spike are left out, and so
 * are the latest: a fresh step would count against itself.
 */
export function noiseOf(values: readonly number[]): Noise {
  const gaps = values
    .slice(1, -FRESH)
    .map((value, index) => Math.abs(value - (values[index] ?? 0)) / Math.SQRT2);
  const reach = 3.5 * Math.max(LEAST_NOISE, (percentile(gaps, 50) || 0) / 0.6745);
  const kept = gaps.filter((gap) => gap <= reach);
  // Neighbouring differences share a value, so they count for less.
  return {
    variance: Math.max(LEAST_NOISE ** 2, mean(kept.map((gap) => gap ** 2)) || 0),
    weight: (2 / 3) * kept.length,
  };
}

/** What the series of a sweep say of each one's noise: much if they agree, and little if they differ. */
export function sharedNoise(all: readonly Noise[]): Noise {
  const logs = all.map(({ variance }) => Math.log(variance));
  const middle = mean(logs);
  const spread = logs.reduce((sum, each) => sum + (each - middle) ** 2, 0) / (logs.length - 1);
  const byChance = mean(all.map(({ weight }) => 2 / weight + 2 / weight ** 2));
  const weight = Math.min(MOST_BORROWED, 2 * all.length, 2 / Math.max(0, spread - byChance));
  return all.length < 4
    ? { variance: 0, weight: 0 }
    : { variance: Math.exp(middle + mean(all.map((each) => 1 / each.weight))), weight };
}

export interface Stretch {
  /** The index of its first value. */
  from: number;
  level: number;
}

/** `seriesCount` is how many series are judged with it. */
export function findStretches(values: readonly number[], shared: Noise, seriesCount: number): Stretch[] {
  const own = noiseOf(values);
  const weight = own.weight + shared.weight;
  const sigma = Math.sqrt((own.variance * own.weight + shared.variance * shared.weight) / weight);
  const densityOf = (value: number, level: number): number =>
    Math.exp(-0.5 * ((value - level) / sigma) ** 2) / (sigma * Math.sqrt(2 * Math.PI));
  const spikeDensityOf = (value: number, level: number): number =>
    Math.abs(value - level) < NEAR * sigma ? SPIKE_DENSITY.near : SPIKE_DENSITY.far;

  function fit(from: number, to: number): { level: number; likelihood: number } {
    const some = values.slice(from, to);
    let level = percentile(some, 50);
    for (let round = 0; round < 3; round++) {
      const shares = some.map((value) => 1 / (1 + spikeDensityOf(value, level) / densityOf(value, level)));
      level =
        some.reduce((sum, value, index) => sum + value * (shares[index] ?? 0), 0) /
        shares.reduce((sum, share) => sum + share, 0);
    }
    return {
      level,
      likelihood: some.reduce(
        (sum, value) => sum + Math.log(densityOf(value, level) + spikeDensityOf(value, level)),
        0,
      ),
    };
  }

  function split(from: number, to: number): Stretch[] {
    const whole = fit(from, to);
    const [best] = likelyPlaces(values, from, to)
      .map((at) => ({ at, before: fit(from, at), after: fit(at, to) }))
      .filter(({ at, before, after }) => isSustained(values.slice(at, to), before.level, after.level))
      .map(({ at, before, after }) => {
        const ratio = Math.max(0, before.likelihood + after.likelihood - whole.likelihood);
        const age = values.length - at - FRESH;
        // As Student's t does, this allows for the noise being only an estimate.
        const strength = (weight / 2) * Math.log1p((2 * ratio) / weight);
        return { at, ratio, strength: strength - (age < 0 ? NEW_STEP_COST : Math.min(OLD_STEP_COST, age)) };
      })
      .filter(({ strength }) => strength >= THRESHOLD + Math.log(seriesCount))
      .toSorted((a, b) => b.ratio - a.ratio);
    return best ? [...split(from, best.at), ...split(best.at, to)] : [{ from, level: whole.level }];
  }
  return split(0, values.length);
}

/** Two spikes that happen to be alike are not a new level. */
function isSustained(values: readonly number[], before: number, after: number): boolean {
  const moved = values.filter((value) => (value - before) / (after - before) > 1 / 3);
  return Math.abs(after - before) >= LEAST_STEP && moved.length >= LEAST_AFTER;
}

/** The latest places, and those around where the means differ most. Trying every place would take n² steps. */
function likelyPlaces(values: readonly number[], from: number, to: number): number[] {
  const calmed = values
    .slice(from, to)
    .map((value, index, all) => percentile([all[index - 1] ?? value, value, all[index + 1] ?? value], 50));
  const average = mean(calmed);
  const [first, last] = [from + (from === 0 ? LEAST_BEFORE : LEAST_AFTER), to - LEAST_AFTER];
  let [sum, bestScore, bestAt] = [0, 0, last];
  calmed.forEach((value, index) => {
    const [count, at] = [index + 1, from + index + 1];
    sum += value - average;
    const score = sum ** 2 / (count * (calmed.length - count));
    if (at >= first && at <= last && score > bestScore) [bestScore, bestAt] = [score, at];
  });
  return [...new Set([bestAt - 1, bestAt, bestAt + 1, last - 2, last - 1, last])].filter(
    (at) => at >= first && at <= last,
  );
}
