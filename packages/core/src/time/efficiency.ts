/** The three figures of the POP Centre of Excellence, from sampled shares of useful time. */
import type { Efficiency, Estimate } from '../model/time.ts';

export interface SampledShares {
  /** NaN stands for no rank. */
  useful: Float64Array;
  rankCount: number;
  hostCount: number;
  average: number;
  /** Standard errors: the ranks' mean, and that of the rank with the greatest share. */
  meanError: number;
  top: { useful: number; error: number };
}

/** Standard errors on either side of a 95% interval. */
const INTERVAL = 1.96;

/** A share of 0 or 1 has an error too, which is why two samples are added on each side (Agresti and Coull). */
export function errorOf(useful: number, samples: number): number {
  const share = (useful * samples + 2) / (samples + 4);
  return Math.sqrt((share * (1 - share)) / (samples + 4));
}

/** Of so many standard normal values: Blom's estimate, with Tukey's approximation of the quantile. */
function expectedGreatest(count: number): number {
  const place = (count - 0.375) / (count + 0.25);
  return 4.91 * (place ** 0.14 - (1 - place) ** 0.14);
}

/** The ranks of one host are sampled at the same moments, so only hosts count as independent. */
export function efficiencyOf(shares: SampledShares): Efficiency {
  const { average, meanError, hostCount } = shares;
  const margin = (INTERVAL * meanError) / Math.sqrt(hostCount);
  const parallel = estimate(average, average - margin, average + margin);
  const communication = greatestShare(shares, parallel);
  const loadBalance = estimate(
    communication.value > 0 ? parallel.value / communication.value : 1,
    parallel.low / communication.high,
    communication.low > 0 ? parallel.high / communication.low : 1,
  );
  return { loadBalance, communication, parallel };
}

/** The greatest of many noisy shares is too high, by as much as is expected of the number of ranks that contend for it. */
function greatestShare({ useful, rankCount, top }: SampledShares, average: Estimate): Estimate {
  const { error } = top;
  const reach = top.useful - expectedGreatest(rankCount) * error;
  let inReach = 0;
  for (let at = 0; at < useful.length; at++) if ((useful[at] ?? 0) >= reach) inReach++;
  // About half of those that are truly level with it lie within that reach.
  const contenders = Math.min(rankCount, 2 * inReach - 1);
  const value = Math.max(average.value, top.useful - expectedGreatest(Math.max(1, contenders)) * error);
  return estimate(value, Math.max(average.low, value - INTERVAL * error), top.useful + INTERVAL * error);
}

function estimate(value: number, low: number, high: number): Estimate {
  return { value: roundShare(value), low: roundShare(low), high: roundShare(high) };
}

export function roundShare(share: number): number {
  return Math.round(Math.min(1, Math.max(0, share || 0)) * 1000) / 1000;
}
