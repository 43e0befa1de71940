/** Runs every step even after one fails, so that a single run shows all that is wrong. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isOnPath } from '../commands.js';
import { say, ScriptError } from '../script.js';
import { readTestResults } from './test-results.js';

/**
 * @typedef {object} StepFiles
 * @property {string} results where a test runner notes its tests
 * @property {string} programs a folder in which tests keep what they have compiled
 *
 * @typedef {object} Step
 * @property {string} name
 * @property {string[]} [tools] commands without which it is skipped; in CI it fails instead
 * @property {(files: StepFiles) => void | Promise<void>} run
 *
 * @typedef {object} Outcome
 * @property {string} name
 * @property {'passed' | 'skipped' | 'FAILED'} verdict
 * @property {string} [reason] why it did not pass
 * @property {number} [seconds] how long it ran, if it did
 * @property {import('./test-results.js').TestResult[]} [tests]
 */

export function isCi() {
  return process.env.CI === 'true';
}

/**
 * @param {Step[]} steps
 * @returns {Promise<Outcome[]>}
 */
export async function runSteps(steps) {
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-steps-'));
  try {
    const outcomes = [];
    for (const [index, step] of steps.entries())
      outcomes.push(await runStep(step, { results: join(folder, `results-${index}`), programs: folder }));
    return outcomes;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * @param {Step} step
 * @param {StepFiles} files
 * @returns {Promise<Outcome>}
 */
async function runStep({ name, tools = [], run }, files) {
  const absent = tools.filter((tool) => !isOnPath(tool));
  if (absent.length > 0) {
    return { name, verdict: isCi() ? 'FAILED' : 'skipped', reason: `no ${absent.join(' or ')} on PATH` };
  }
  say(`\n== ${name}`);
  const startedMs = performance.now();
  const measured = () => ({
    seconds: (performance.now() - startedMs) / 1000,
    tests: readTestResults(files.results),
  });
  try {
    await run(files);
    return { name, verdict: 'passed', ...measured() };
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    return { name, verdict: 'FAILED', reason: error.message, ...measured() };
  }
}
