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
