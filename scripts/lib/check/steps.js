/** Runs every step even after one fails, so that a single run shows all that is wrong. */
import { isOnPath } from '../commands.js';
import { say, ScriptError } from '../script.js';

/**
 * @typedef {object} Step
 * @property {string} name
 * @property {string[]} [tools] commands without which it is skipped; in CI it fails instead
 * @property {boolean} [isPrerequisite] whether the steps after it would only mislead if it failed
 * @property {() => void | Promise<void>} run
 *
 * @typedef {{ name: string, verdict: 'passed' | 'skipped' | 'FAILED', note: string }} Outcome
 */

export function isCi() {
  return process.env.CI === 'true';
}

/**
 * @param {Step[]} steps
 * @returns {Promise<Outcome[]>}
 */
export async function runSteps(steps) {
  /** @type {Outcome[]} */
  const outcomes = [];
  /** @type {string | undefined} */
  let blocker;
  for (const step of steps) {
    /** @type {Outcome} */
    const outcome = blocker
      ? { name: step.name, verdict: 'skipped', note: `needs the ${blocker}` }
      : await runStep(step);
    if (step.isPrerequisite && outcome.verdict === 'FAILED') blocker = step.name;
    outcomes.push(outcome);
  }
  return outcomes;
}

/**
 * @param {Step} step
 * @returns {Promise<Outcome>}
 */
async function runStep({ name, tools = [], run }) {
  const absent = tools.filter((tool) => !isOnPath(tool));
  if (absent.length > 0) {
    return { name, verdict: isCi() ? 'FAILED' : 'skipped', note: `no ${absent.join(' or ')} on PATH` };
  }
  say(`\n== ${name}`);
  const startedMs = performance.now();
  try {
    await run();
    return { name, verdict: 'passed', note: `${((performance.now() - startedMs) / 1000).toFixed(1)} s` };
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    return { name, verdict: 'FAILED', note: error.message };
  }
}

/** @param {Outcome[]} outcomes */
export function summarize(outcomes) {
  const width = Math.max(...outcomes.map(({ name }) => name.length));
  return outcomes.map(({ name, verdict, note }) => `${verdict.padEnd(8)} ${name.padEnd(width)}  ${note}`);
}
