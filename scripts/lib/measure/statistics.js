/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/**
 * An interval that holds the true median with at least 95% confidence, whatever the distribution: each value lies
 * below the median as a coin falls heads. Fewer than 6 values give none.
 * @param {number[]} values
 * @returns {[number, number] | undefined}
 */
export function medianInterval(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const count = sorted.length;
  let outside = -1;
  for (let chance = 0.5 ** count, tail = chance; tail <= 0.025; tail += chance) {
    outside++;
    chance *= (count - outside) / (outside + 1);
  }
  const [low, high] = [sorted[outside], sorted[count - 1 - outside]];
  return low === undefined || high === undefined ? undefined : [low, high];
}

/**
 * @param {[number, number]} interval
 * @param {{ atMost: number } | { atLeast: number }} target
 */
export function standing(interval, target) {
  const meeting = interval.filter((bound) =>
    'atMost' in target ? bound <= target.atMost : bound >= target.atLeast,
  );
  const goal = 'atMost' in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`;
  return `target ${goal}: ${['MISSED', 'unresolved', 'met'][meeting.length]}`;
}
