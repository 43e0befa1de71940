/** How much a series varies from run to run. Values are logarithms, so 0.03 is 3%. */
import { mean, median } from '../../statistics/summary.ts';

/** No series is taken for steadier than this. It also keeps rounded figures from looking exact. */
const LEAST_NOISE = 0.004;
/** How many degrees of freedom the other series' noise may count for, at most. */
const MOST_BORROWED = 400;
/** Series are taken to be equally noisy until they differ this much more than chance explains, as spikes make them. */
const BY_CHANCE_MARGIN = 1.2;
/** A step is first expected to show when this many runs have it. */
export const FRESH = 4;

export interface Noise {
  variance: number;
  /** Degrees of freedom. */
  weight: number;
}

/**
 * From the differences of neighbours, of which a step touches only one. Those that reach a spike are left out, and so
 * are the two where a fresh step may be, which would count against itself.
 */
export function noiseOf(values: readonly number[]): Noise {
  const gaps = values
    .slice(1)
    .map((value, index) => Math.abs(value - (values[index] ?? 0)) / Math.SQRT2)
    .toSpliced(-FRESH, 2);
  const reach = 3.5 * Math.max(LEAST_NOISE, (median(gaps) || 0) / 0.6745);
  const kept = gaps.filter((gap) => gap <= reach);
  // Neighbouring differences share a value, so they count for less.
  return {
    variance: Math.max(LEAST_NOISE ** 2, mean(kept.map((gap) => gap ** 2)) || 0),
    weight: (2 / 3) * kept.length,
  };
}

/** How many independent series these are worth, given the noise that they have in common, as a run's placement gives them. */
export function countIndependent(all: readonly Noise[], common: Noise): number {
  if (all.length === 0) return 0;
  const correlation = Math.min(1, common.variance / median(all.map(({ variance }) => variance)));
  return all.length / (1 + (all.length - 1) * correlation ** 2);
}

/** What the series of a sweep say of each one's noise: much if they agree and are independent, and otherwise little. */
export function sharedNoise(all: readonly Noise[], independent: number): Noise {
  if (all.length < 2) return { variance: 0, weight: 0 };
  const logs = all.map(({ variance }) => Math.log(variance));
  const middle = mean(logs);
  const spread = logs.reduce((sum, each) => sum + (each - middle) ** 2, 0) / (logs.length - 1);
  const byChance = BY_CHANCE_MARGIN * mean(all.map(({ weight }) => 2 / weight + 2 / weight ** 2));
  return {
    variance: Math.exp(middle + mean(all.map(({ weight }) => 1 / weight))),
    weight: Math.min(
      MOST_BORROWED,
      (independent - 1) * mean(all.map(({ weight }) => weight)),
      2 / Math.max(0, spread - byChance),
    ),
  };
}

export function joinNoises(own: Noise, shared: Noise): Noise {
  const weight = own.weight + shared.weight;
  return { variance: (own.variance * own.weight + shared.variance * shared.weight) / weight, weight };
}
