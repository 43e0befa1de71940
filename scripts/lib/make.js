import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { root } from './checkout.js';
import { AS_PROGRESS, run } from './commands.js';

export const nativePackage = join(root, 'packages/native');

/**
 * Runs the native package's Makefile on every core.
 * @param {string[]} args
 */
export function make(...args) {
  run('make', ['--silent', `--jobs=${availableParallelism()}`, ...args], {
    ...AS_PROGRESS,
    cwd: nativePackage,
  });
}
