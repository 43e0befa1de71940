/**
 * Compares by turns within each mode of the two processors. A virtual machine's host moves them at any moment
 * between cores that share a cache and cores that do not, and that changes a small message's cost several times over.
 */
import { setTimeout as pause } from 'node:timers/promises';
import { describeSeries, inTurn } from './race.js';

/**
 * @typedef {import('./contenders.js').Contender} Contender
 * @typedef {import('./race.js').Series} Series
 * @typedef {'near' | 'far'} Mode
 * @typedef {{ mode: Mode, rounds: number, series: Series[], lineUs: number[] }} ModeResult
 * @typedef {{ modes: ModeResult[], discarded: number }} RaceByMode
 */

/** A cache line passes in about half of this through a shared cache, and in about twice this without one. */
export const FAR_FROM_US = 0.15;
/** Two threads of one core are near too, but over twice as fast as two cores. */
const CHANGE_FACTOR = 2;
const RECHECK_MS = 100;

/** @returns {Mode} */
const modeOf = (/** @type {number} */ lineUs) => (lineUs < FAR_FROM_US ? 'near' : 'far');

/**
 * @param {number} beforeUs
 * @param {number} afterUs
 */
function hasChanged(beforeUs, afterUs) {
  const factor = Math.max(beforeUs / afterUs, afterUs / beforeUs);
  return modeOf(beforeUs) !== modeOf(afterUs) || factor > CHANGE_FACTOR;
}

/**
 * Each mode has its own rounds, and a measurement goes to the open round of the mode in which it began and ended.
 * It stops once both modes have their rounds or the time is up, and leaves out a round that is not whole.
 * @param {Contender[]} contenders
 * @param {() => Promise<number>} measureLineUs
 * @param {{ rounds: number, limitMs: number }} wanted
 * @returns {Promise<RaceByMode>}
 */
export async function raceByMode(contenders, measureLineUs, { rounds, limitMs }) {
  const start = (/** @type {Mode} */ mode) => ({
    mode,
    entries: contenders.map((contender) => ({ ...contender, values: /** @type {number[]} */ ([]) })),
    lineUs: /** @type {number[]} */ ([]),
  });
  const races = { near: start('near'), far: start('far') };
  const roundsOf = (/** @type {Mode} */ mode) => Math.floor(races[mode].lineUs.length / contenders.length);
  const endMs = performance.now() + limitMs;
  let discarded = 0;
  while (Math.min(roundsOf('near'), roundsOf('far')) < rounds && performance.now() < endMs) {
    const beforeUs = await measureLineUs();
    const { mode, entries, lineUs } = races[modeOf(beforeUs)];
    const round = roundsOf(mode);
    const next = inTurn(entries, round).find(({ values }) => values.length === round);
    if (round === rounds || !next) {
      await pause(RECHECK_MS);
      continue;
    }
    const value = await next.measure();
    const afterUs = await measureLineUs();
    if (hasChanged(beforeUs, afterUs)) {
      discarded++;
      continue;
    }
    next.values.push(value);
    lineUs.push((beforeUs + afterUs) / 2);
  }
  const modes = Object.values(races).map(({ mode, entries, lineUs }) => ({
    mode,
    rounds: roundsOf(mode),
    series: entries.map(({ name, values }) => ({ name, values: values.slice(0, roundsOf(mode)) })),
    lineUs: lineUs.slice(0, roundsOf(mode) * contenders.length),
  }));
  return { modes, discarded };
}

/**
 * @param {RaceByMode} result
 * @param {(series: Series[]) => string[]} describe the figures and ratios of one mode
 */
export function describeByMode({ modes, discarded }, describe) {
  const describeMode = (/** @type {ModeResult} */ { mode, rounds, series, lineUs }) => {
    if (rounds === 0) return [`  ${mode}: not seen for a whole round, so its target is not judged`];
    const lines = [describeSeries({ name: 'cache line, before and after', values: lineUs }, 'us')];
    return [
      `  ${mode}: ${rounds} ${rounds === 1 ? 'round' : 'rounds'}`,
      ...[...lines, ...describe(series)].map((line) => `  ${line}`),
    ];
  };
  return [...modes.flatMap(describeMode), `  measurements left out because the mode changed: ${discarded}`];
}
