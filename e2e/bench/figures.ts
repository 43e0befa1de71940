/** What a benchmark prints: each figure with its 95% confidence interval, and how that stands to its target. */
import { median, medianInterval, standing } from '../../scripts/lib/measure/statistics.js';

type Interval = [number, number];

export interface Measure {
  /** Its name in the JSON. */
  key: string;
  about: string;
  unit?: string;
  target?: { atMost: number } | { atLeast: number };
}

const isJson = process.argv.includes('--json');
const all: Record<string, unknown> = {};
const intervals: Record<string, Interval> = {};
const format = (value: number) =>
  value.toLocaleString('en', Number.isInteger(value) ? {} : { maximumSignificantDigits: 4 });

process.on('exit', (status) => {
  if (isJson && status === 0) console.log(JSON.stringify({ ...all, intervals }, null, 2));
});

export const tell = (line: string) => (isJson ? console.error(line) : console.log(line));

/** With no interval, it is a count or a peak, and is exact. */
export function figure({ key, about, unit = '', target }: Measure, value: number, interval?: Interval): void {
  all[key] = value;
  if (interval) intervals[key] = interval;
  const bounds = interval ? ` [${interval.map(format).join(', ')}]` : '';
  const verdict = target ? `  ${standing(interval ?? [value, value], target)}` : '';
  tell(`  ${about.padEnd(58)}${format(value)}${bounds} ${unit}${verdict}`);
}

export function medianOf(measure: Measure, values: number[]): void {
  figure(measure, median(values), medianInterval(values) ?? [-Infinity, Infinity]);
}

/** In percent, with Wilson's interval. */
export function shareOf(measure: Measure, hits: number, trials: number): void {
  const z2 = 1.96 ** 2;
  const middle = (hits + z2 / 2) / (trials + z2);
  const reach = (1.96 * Math.sqrt((hits * (trials - hits)) / trials + z2 / 4)) / (trials + z2);
  figure({ ...measure, unit: '%' }, (100 * hits) / trials, [100 * (middle - reach), 100 * (middle + reach)]);
}

export function timeMs(work: () => unknown): number {
  const startedAt = performance.now();
  work();
  return performance.now() - startedAt;
}

export const repeat = <Value>(count: number, make: (index: number) => Value): Value[] =>
  Array.from({ length: count }, (_, index) => make(index));

export { median };
