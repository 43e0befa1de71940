/** Starts Vitest and Playwright for a step. */
import { join } from 'node:path';
import { packageCommand, root } from '../checkout.js';
import { run } from '../commands.js';

/** @typedef {import('./steps.js').StepFiles} StepFiles */

/**
 * @param {StepFiles} files
 * @param {boolean} usesRegistry
 */
function environment({ results, programs }, usesRegistry) {
  return {
    RANKWATCH_TEST_NAPS: 'true',
    ...process.env,
    RANKWATCH_TEST_RESULTS: results,
    RANKWATCH_TEST_PROGRAMS: programs,
    // With this set, Node takes three times as long to start, and the tests start it thousands of times.
    NODE_EXTRA_CA_CERTS: usesRegistry ? process.env.NODE_EXTRA_CA_CERTS : undefined,
  };
}

/**
 * @param {string} project
 * @param {string[]} args
 * @param {StepFiles} files
 * @param {{ prefix?: string[], usesRegistry?: boolean }} [options] `prefix` goes in front of the command
 */
export function vitest(project, args, files, { prefix = [], usesRegistry = false } = {}) {
  const [command = '', ...words] = [
    ...prefix,
    packageCommand('vitest'),
    'run',
    '--project',
    project,
    ...args,
  ];
  run(command, words, { env: environment(files, usesRegistry) });
}

/**
 * @param {string[]} args
 * @param {StepFiles} files
 */
export function playwright(args, files) {
  const cwd = join(root, 'e2e');
  run(join(cwd, 'node_modules/.bin/playwright'), ['test', ...args], { cwd, env: environment(files, false) });
}
