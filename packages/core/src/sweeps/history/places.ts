/** Where in a series a step is worth testing. */
import { mean } from '../../statistics/summary.ts';

/** A level lasts for at least this many runs. */
export const LEAST_RUNS = 3;
/** Anything smaller is not worth anybody's morning, however sure it is. */
export const LEAST_STEP = Math.log(1.05);

/** Where the runs that follow all lie well to one side of those before. */
export function jumpsIn(values: readonly number[], sigma: number): number[] {
  const jumps = [];
  for (let at = LEAST_RUNS; at <= values.length - LEAST_RUNS; at++) {
    if (Math.abs((values[at] ?? 0) - (values[at - 1] ?? 0)) < 3 * sigma) continue;
    const [before, after] = [values.slice(at - LEAST_RUNS, at), values.slice(at, at + LEAST_RUNS)];
    const gap = Math.max(Math.min(...after) - Math.max(...before), Math.min(...before) - Math.max(...after));
    if (gap >= Math.max(3 * sigma, LEAST_STEP)) jumps.push(at);
  }
  return jumps;
}

/**
 * The latest places, those that are `suggested`, and those around where the means differ most, unless the means hardly
 * differ there. Trying every place would take n² steps.
 */
export function likelyPlaces(
  values: readonly number[],
  from: number,
  to: number,
  suggested: Iterable<number>,
): number[] {
  // Each value becomes the median of three, which removes spikes.
  const calmed = values.slice(from, to).map((value, index, all) => {
    const [before, after] = [
      all[index - 1] ?? all[index + 2] ?? value,
      all[index + 1] ?? all[index - 2] ?? value,
    ];
    return Math.max(Math.min(before, after), Math.min(Math.max(before, after), value));
  });
  const [average, { length }] = [mean(calmed), calmed];
  const differences = new Float64Array(length + 1);
  let [sum, best] = [0, { score: 0, at: to }];
  for (let count = 1; count <= length - LEAST_RUNS; count++) {
    sum += (calmed[count - 1] ?? average) - average;
    if (count < LEAST_RUNS) continue;
    const difference = Math.abs((sum * length) / (count * (length - count)));
    differences[count] = difference;
    if (difference * Math.abs(sum) > best.score)
      best = { score: difference * Math.abs(sum), at: from + count };
  }
  const last = to - LEAST_RUNS;
  return [
    ...new Set([best.at - 1, best.at, best.at + 1, last - 3, last - 2, last - 1, last, ...suggested]),
  ].filter((at) => (differences[at - from] ?? 0) >= LEAST_STEP / 2);
}
