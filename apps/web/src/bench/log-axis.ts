/** Ticks for logarithmic axes. */

const MOST_TICKS = 8;

/** A log axis has no 0, so an empty message stands one doubling before 1 byte. */
export const placeOfSize = (bytes: number): number => Math.max(0.5, bytes);

/** Every few of the sizes, kept apart where they lie close, as they do around a threshold. */
export function sizeTicks(sizes: readonly number[]): number[] {
  const places = sizes.map(placeOfSize);
  const span = Math.log2((places.at(-1) ?? 1) / (places[0] ?? 1));
  const ticks: number[] = [];
  for (const place of places) {
    if (Math.log2(place / (ticks.at(-1) ?? 0)) >= span / MOST_TICKS) ticks.push(place);
  }
  return ticks;
}

/** Round values from just below the lowest to just above the highest: 1, 2 and 5, or over many decades only 1. */
export function valueTicks(values: readonly number[]): number[] {
  const positive = values.filter((value) => value > 0);
  const [lowest, highest] = positive.length > 0 ? [Math.min(...positive), Math.max(...positive)] : [1, 10];
  const multiples = highest / lowest > 100 ? [1] : [1, 2, 5];
  const firstPower = Math.floor(Math.log10(lowest)) - 1;
  const candidates = Array.from({ length: Math.ceil(Math.log10(highest)) - firstPower + 2 }, (_, index) =>
    multiples.map((multiple) => Number(`${multiple}e${firstPower + index}`)),
  ).flat();
  return candidates.slice(
    candidates.findLastIndex((tick) => tick < lowest),
    candidates.findIndex((tick) => tick > highest) + 1,
  );
}
