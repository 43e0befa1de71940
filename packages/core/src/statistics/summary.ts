export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** Of an even number, halfway between the middle two. NaN where there are none. */
export function median(values: readonly number[]): number {
  // oxlint-disable-next-line unicorn/no-array-sort -- It is a copy already.
  const sorted = new Float64Array(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

/** By nearest rank, so it is always one of the values. NaN where there are none. */
export function percentile(values: readonly number[], percent: number): number {
  const place = Math.max(1, Math.ceil((percent * values.length) / 100));
  return new Float64Array(values).toSorted()[place - 1] ?? NaN;
}
