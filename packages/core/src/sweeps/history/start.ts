/** Dates a step that has been found. The run at which a step is surest need not be the one at which it began. */
const REACH = 3;
/** The most that one run says for either level, as a log-likelihood ratio. A slow value may be a spike, and a fast one hardly. */
const MOST = { forSlower: 6, forFaster: 9, asSpike: 1 };
const SPIKE_FROM = 4;

export interface Step {
  /** The index at which it was found. It stays after `from`, and before `to`. */
  at: number;
  from: number;
  to: number;
  before: number;
  after: number;
}

export interface Dating {
  values: readonly number[];
  sigma: number;
  isBadRun: (index: number) => boolean;
  /** The logarithm of how much likelier a start is at this index than at another, whatever the values. */
  priorOf: (index: number) => number;
}

export function startOf(
  { at, from, to, before, after }: Step,
  { values, sigma, isBadRun, priorOf }: Dating,
): number {
  const slower = Math.max(before, after);
  const forSlower = (index: number): number => {
    const value = values[index] ?? before;
    const ratio = ((value - (before + after) / 2) * Math.abs(after - before)) / sigma ** 2;
    const mayBeSpike = isBadRun(index) || value > slower + SPIKE_FROM * sigma;
    return Math.max(-MOST.forFaster, Math.min(ratio, mayBeSpike ? MOST.asSpike : MOST.forSlower));
  };
  let [sum, best] = [0, { at, score: -Infinity }];
  for (let index = Math.min(at + REACH, to - 1); index > Math.max(from, at - REACH - 1); index--) {
    sum += Math.sign(after - before) * forSlower(index);
    if (sum + priorOf(index) > best.score) best = { at: index, score: sum + priorOf(index) };
  }
  return best.at;
}
