/** How the test runners' reporters tell scripts/test of each test: one JSON line each, in a file that it names. */
import { appendFileSync, existsSync, readFileSync } from 'node:fs';

/**
 * @typedef {object} TestResult
 * @property {string} name with its file and its groups
 * @property {number} seconds
 * @property {string} [error] why it failed
 */

const LONGEST_ERROR = 400;

/**
 * Does nothing where a runner was started by hand.
 * @param {string} name
 * @param {number} durationMs
 * @param {string} [error]
 */
export function noteTestResult(name, durationMs, error) {
  const file = process.env.RANKWATCH_TEST_RESULTS;
  if (!file) return;
  /** @type {TestResult} */
  const result = {
    name: name.replaceAll(/\s+/g, ' '),
    seconds: durationMs / 1000,
    error: error?.replaceAll(/\s+/g, ' ').slice(0, LONGEST_ERROR),
  };
  appendFileSync(file, `${JSON.stringify(result)}\n`);
}

/**
 * @param {string} file
 * @returns {TestResult[]}
 */
export function readTestResults(file) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}
