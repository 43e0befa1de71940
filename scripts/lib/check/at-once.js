import { availableParallelism } from 'node:os';
import { ScriptError } from '../script.js';

/** A test of an MPI job waits for about half of its time. */
const TESTS_PER_PROCESSOR = 2;
/** With more, the one process that drives a file's tests falls behind them. */
const MOST_TESTS = 8;

/** How many system tests run at once. With 1, no tests of jobs and no stages overlap. */
export function testsAtOnce() {
  const { RANKWATCH_TESTS_AT_ONCE: chosen } = process.env;
  if (!chosen) return Math.min(MOST_TESTS, TESTS_PER_PROCESSOR * availableParallelism());
  if (/^[1-9]\d*$/.test(chosen)) return Number(chosen);
  throw new ScriptError(`RANKWATCH_TESTS_AT_ONCE is "${chosen}", and must be a number from 1 up`, 2);
}
