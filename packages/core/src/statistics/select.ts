/** Percentiles of many values, without sorting them. Both go by nearest rank, as `percentile` does. */

const placeOf = (count: number, percent: number): number => Math.max(1, Math.ceil((percent * count) / 100));

/** Hoare's selection, which reorders the values. None may be NaN. It is NaN where there are none. */
export function selectPercentile(values: Float64Array, percent: number): number {
  const wanted = placeOf(values.length, percent) - 1;
  let low = 0;
  let high = values.length - 1;
  while (low < high) {
    // With a pivot at a fixed place, a sender could choose values that take quadratic time.
    const pivot = values[low + Math.floor(Math.random() * (high - low + 1))] ?? 0;
    let left = low;
    let right = high;
    while (left <= right) {
      while ((values[left] ?? pivot) < pivot) left++;
      while ((values[right] ?? pivot) > pivot) right--;
      if (left > right) break;
      const value = values[left] ?? 0;
      values[left++] = values[right] ?? 0;
      values[right--] = value;
    }
    if (wanted <= right) high = right;
    else if (wanted >= left) low = left;
    else break;
  }
  return values[wanted] ?? NaN;
}

/** Of values that each occur so many times. NaN where there are none. */
export function countedPercentile(counts: ReadonlyMap<number, number>, percent: number): number {
  let all = 0;
  for (const count of counts.values()) all += count;
  let left = placeOf(all, percent);
  return (
    new Float64Array(counts.keys()).toSorted().find((value) => (left -= counts.get(value) ?? 0) <= 0) ?? NaN
  );
}
