/** Compares by turns: a machine's speed drifts, so only measurements that are neighbours in time make a ratio. */
import { median, medianInterval, standing } from './statistics.js';

/**
 * @typedef {import('./contenders.js').Contender} Contender
 * @typedef {{ name: string, values: number[] }} Series
 * @typedef {{ atMost: number } | { atLeast: number }} Target
 */

/**
 * Each round starts with the next one along.
 * @template T
 * @param {T[]} entries
 * @param {number} round
 */
export function inTurn(entries, round) {
  const first = round % entries.length;
  return [...entries.slice(first), ...entries.slice(0, first)];
}

/**
 * Every round measures each contender once.
 * @param {Contender[]} contenders
 * @param {number} rounds
 * @returns {Promise<Series[]>}
 */
export async function race(contenders, rounds) {
  const entries = contenders.map((contender) => ({ ...contender, values: /** @type {number[]} */ ([]) }));
  for (let round = 0; round < rounds; round++) {
    for (const { measure, values } of inTurn(entries, round)) values.push(await measure());
  }
  return entries;
}

/**
 * Those that cannot be the fastest: at their best they take over twice as long as another at its worst.
 * @param {Series[]} all
 * @param {Target} target says whether the values are times or rates
 */
export function clearlySlower(all, target) {
  const timesOf = (/** @type {Series} */ { values }) =>
    'atMost' in target ? values : values.map((rate) => 1 / rate);
  const bound = 2 * Math.min(...all.map((series) => Math.max(...timesOf(series))));
  return all.filter((series) => Math.min(...timesOf(series)) > bound);
}

const figure = (/** @type {number} */ value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/**
 * @param {Series} series
 * @param {string} unit
 */
export function describeSeries({ name, values }, unit) {
  return `  ${name.padEnd(32)}${figure(median(values))} ${unit}  (${figure(Math.min(...values))} to ${figure(Math.max(...values))})`;
}

/**
 * The median of the rounds' ratios, with its 95% confidence interval.
 * @param {Series} ours
 * @param {Series} theirs
 * @param {Target} [target]
 */
export function describeRatio(ours, theirs, target) {
  const ratios = ours.values.map((value, round) => value / (theirs.values[round] ?? NaN));
  const interval = medianInterval(ratios);
  const bounds = interval ? `[${interval.map((bound) => bound.toFixed(2)).join(', ')}]` : '[too few rounds]';
  const line = `  ratio to ${theirs.name.padEnd(23)}${median(ratios).toFixed(2)} ${bounds}`;
  return target ? `${line}  ${standing(interval ?? [-Infinity, Infinity], target)}` : line;
}
