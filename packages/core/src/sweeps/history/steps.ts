/**
 * Finds where the level of one series changes for good. Values are logarithms, and larger is slower. Each is taken to be
 * normal noise around the level, or now and then a spike that may be anywhere. A step must be too large for noise, by
 * Student's test, and too steady for spikes, by their likelihood. docs/performance.md has the measured rates.
 */
import { median } from '../../statistics/summary.ts';
import { chanceAsModes } from './modes.ts';
import { FRESH, joinNoises, noiseOf, type Noise } from './noise.ts';
import { jumpsIn, LEAST_RUNS, LEAST_STEP, likelyPlaces } from './places.ts';

/** How likely a spike is, for each unit of the logarithm. A value within `near` times the noise is hardly ever one. */
const SPIKE = { near: 5, nearDensity: 0.001, farDensity: 0.03 };
/** From this many runs on, a level may be far noisier than the series was, as a fault often makes it. */
const ERRATIC = { runs: 5, factor: 3 };

/**
 * The chance of a false alarm that one of `count` series may take on a step that `age` runs have. A fresh step gets most of
 * the sweep's 1%, and more of it among many series, where a small step barely clears the bar. The shares were set by simulation.
 */
const allowedChance = (age: number, count: number): number =>
  age === FRESH ? 0.008 / count : (age < FRESH ? 0.0008 : 0.001 / (age - FRESH)) / count ** 1.25;

export interface Stretch {
  /** The index of its first value. */
  from: number;
  level: number;
}

export interface StepSearch {
  /** What the sweep's other series say of this one's noise. */
  shared: Noise;
  /** How many series share the chance of a false alarm. */
  seriesCount: number;
  /** For each index, how many other sizes of the same test were found to step there. */
  peers: ReadonlyMap<number, number>;
  /** The values between these indexes, with those of the bad runs that were left out there. */
  withBadRuns: (from: number, to: number) => number[];
}

interface Fit {
  level: number;
  sigma: number;
  /** How many of the values are no spike. */
  count: number;
  logLikelihood: number;
}

/** A step at `at`, among the values from `from` and before `to`. */
interface Place {
  from: number;
  at: number;
  to: number;
}

interface Candidate extends Place {
  before: Fit;
  after: Fit;
  /** Of the log-likelihoods with the step and without. */
  ratio: number;
}

function fitWith(values: readonly number[], start: number, sigma: number): Fit {
  const peak = 1 / (sigma * Math.sqrt(2 * Math.PI));
  let [level, count, logLikelihood] = [start, 0, 0];
  for (let round = 2; round >= 0; round--) {
    let pull = 0;
    count = 0;
    for (const value of values) {
      const distance = (value - level) / sigma;
      const asNoise = peak * Math.exp(-0.5 * distance * distance);
      const asEither = asNoise + (Math.abs(distance) < SPIKE.near ? SPIKE.nearDensity : SPIKE.farDensity);
      count += asNoise / asEither;
      pull += ((value - level) * asNoise) / asEither;
      if (round === 0) logLikelihood += Math.log(asEither);
    }
    if (round > 0 && count > 0) level += pull / count;
  }
  return { level, sigma, count, logLikelihood };
}

function fit(values: readonly number[], sigma: number, mayBeErratic = false): Fit {
  const middle = median(values);
  const spread =
    mayBeErratic && values.length >= ERRATIC.runs
      ? median(values.slice(1).map((value, index) => Math.abs(value - (values[index] ?? 0)))) / 0.954
      : 0;
  return fitWith(values, middle, spread > ERRATIC.factor * sigma ? spread : sigma);
}

/** Minus the logarithm of the chance that a normal value has this log-likelihood ratio, or a higher one. */
const surpriseOf = (ratio: number): number => ratio + 0.5 * Math.log(4 * Math.PI * (ratio + 1));

/** Two spikes that happen to be alike are not a level. */
function lasts(values: readonly number[], { from, at, to, before, after }: Candidate): boolean {
  const step = after.level - before.level;
  const countPast = (some: number[], level: number, towards: number): number =>
    some.filter((value) => (value - level) / towards > 1 / 3).length;
  return (
    Math.abs(step) >= LEAST_STEP &&
    countPast(values.slice(at, to), before.level, step) >= LEAST_RUNS &&
    countPast(values.slice(from, at), after.level, -step) >= LEAST_RUNS
  );
}

function candidateOf(values: readonly number[], place: Place, { variance }: Noise, whole?: Fit): Candidate {
  const [{ from, at, to }, sigma] = [place, Math.sqrt(variance)];
  const before = fit(values.slice(from, at), sigma, from > 0);
  const after = fit(values.slice(at, to), sigma, true);
  const { logLikelihood } = whole ?? fit(values.slice(from, to), sigma);
  return { ...place, before, after, ratio: before.logLikelihood + after.logLikelihood - logLikelihood };
}

function isSure(
  { at, before, after, ratio }: Candidate,
  age: number,
  { weight }: Noise,
  search: StepSearch,
): boolean {
  const tSquared =
    (after.level - before.level) ** 2 / (before.sigma ** 2 / before.count + after.sigma ** 2 / after.count);
  const byStudent = ((weight - 0.5) / 2) * Math.log1p(tSquared / weight);
  const allowed = allowedChance(age, search.seriesCount) * (1 + (search.peers.get(at) ?? 0));
  return surpriseOf(Math.min(ratio, byStudent)) >= -Math.log(allowed);
}

/**
 * The bar is higher for an older step. So that a small one is not lost before it clears that too, one that was sure when it
 * was fresh stands for as long again, if the runs since bear it out. A level of few runs before it may be the fluke, and they cannot tell.
 */
function wasSure(values: readonly number[], { from, at, to }: Place, search: StepSearch): boolean {
  const end = at + FRESH;
  if (end >= to || values.length - at > 2 * FRESH || at - from < 2 * FRESH) return false;
  const noise = joinNoises(noiseOf(values.slice(0, end)), search.shared);
  const then = candidateOf(values, { from, at, to: end }, noise);
  const since = (median(values.slice(end, to)) - then.before.level) / (then.after.level - then.before.level);
  return since > 2 / 3 && lasts(values, then) && isSure(then, FRESH, noise, search);
}

export function findStretches(
  values: readonly number[],
  search: StepSearch,
): { stretches: Stretch[]; sigma: number } {
  const noise = joinNoises(noiseOf(values), search.shared);
  const sigma = Math.sqrt(noise.variance);
  const holds = (step: Candidate): boolean =>
    lasts(values, step) &&
    (isSure(step, values.length - step.at, noise, search) || wasSure(values, step, search)) &&
    chanceAsModes(
      { values: search.withBadRuns(step.from, step.at), level: step.before.level },
      { values: search.withBadRuns(step.at, step.to), level: step.after.level },
      sigma,
    ) <= allowedChance(values.length - step.at, 1);

  function split(from: number, to: number, whole: Fit): Stretch[] {
    const step = likelyPlaces(values, from, to, search.peers.keys())
      .map((at) => candidateOf(values, { from, at, to }, noise, whole))
      .toSorted((a, b) => b.ratio - a.ratio)
      .find(holds);
    return step
      ? [...split(from, step.at, step.before), ...split(step.at, to, step.after)]
      : [{ from, level: whole.level }];
  }

  // Halving alone would take a short level between two others for spikes, so plain jumps come first.
  const bounds = [0, ...jumpsIn(values, sigma), values.length];
  for (let index = 1; index < bounds.length - 1;) {
    const [from = 0, at = 0, to = 0] = bounds.slice(index - 1);
    if (holds(candidateOf(values, { from, at, to }, noise))) index++;
    else {
      bounds.splice(index, 1);
      index = Math.max(1, index - 1);
    }
  }
  const stretches = bounds.slice(1).flatMap((to, index) => {
    const from = bounds[index] ?? 0;
    return split(from, to, fit(values.slice(from, to), sigma, from > 0));
  });
  return { stretches, sigma };
}
