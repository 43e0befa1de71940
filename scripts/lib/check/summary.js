/** What a run of scripts/test leaves: a summary to read, and a table of the time of every step and test. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { root, scratch } from '../checkout.js';

/** @typedef {import('./steps.js').Outcome} Outcome */

const TIMES_FILE = join(scratch, 'test-times.tsv');
const SLOWEST_SHOWN = 5;

/** @param {number} seconds */
const formatSeconds = (seconds) => `${seconds.toFixed(1)} s`;

/**
 * A step's own row has no test.
 * @param {Outcome[]} outcomes
 */
export function recordTimes(outcomes) {
  const rows = outcomes.flatMap(({ name, verdict, seconds = 0, tests = [] }) => [
    [seconds.toFixed(3), verdict, name, ''],
    ...tests.map((test) => [
      test.seconds.toFixed(3),
      test.error === undefined ? 'passed' : 'FAILED',
      name,
      test.name,
    ]),
  ]);
  const table = [['seconds', 'verdict', 'step', 'test'], ...rows];
  mkdirSync(scratch, { recursive: true });
  writeFileSync(TIMES_FILE, table.map((row) => `${row.join('\t')}\n`).join(''));
}

/**
 * @param {Outcome[]} outcomes
 * @param {number} totalSeconds less than their sum, where steps overlapped
 */
export function summarize(outcomes, totalSeconds) {
  const width = Math.max(...outcomes.map(({ name }) => name.length));
  const slowest = outcomes
    .flatMap(({ tests = [] }) => tests)
    .toSorted((a, b) => b.seconds - a.seconds)
    .slice(0, SLOWEST_SHOWN)
    .map(({ name, seconds }) => `${formatSeconds(seconds).padStart(9)}  ${name}`);
  return [
    ...(slowest.length > 0 ? ['The slowest tests:', ...slowest, ''] : []),
    ...outcomes.flatMap((outcome) => linesOf(outcome, width)),
    '',
    `It took ${formatSeconds(totalSeconds)}. Every step's and test's time is in ${relative(root, TIMES_FILE)}.`,
  ];
}

/**
 * A failed test is repeated here, because its own report may be thousands of lines back.
 * @param {Outcome} outcome
 * @param {number} width
 */
function linesOf({ name, verdict, reason, seconds, tests = [] }, width) {
  const notes = [seconds === undefined ? undefined : formatSeconds(seconds), reason].filter(Boolean);
  return [
    `${verdict.padEnd(8)} ${name.padEnd(width)}  ${notes.join(', ')}`,
    ...tests.flatMap((test) => (test.error === undefined ? [] : `  ${test.name}: ${test.error}`)),
  ];
}
