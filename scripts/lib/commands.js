/** Finds and runs other programs. Commands are argument lists, and never pass through a shell. */
import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { root } from './checkout.js';
import { ScriptError } from './script.js';

/** @typedef {import('node:child_process').SpawnSyncOptions} Options */

/** For commands whose output is only progress: no input, and everything on stderr. */
export const AS_PROGRESS = /** @type {Options} */ ({ stdio: ['ignore', 2, 2] });

/**
 * Runs a command in the checkout's root, and throws unless it succeeds.
 * @param {string} command
 * @param {string[]} args
 * @param {Options} [options]
 */
export function run(command, args, options = {}) {
  const { error, signal, status } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  const name = basename(command);
  if (error) throw new ScriptError(`cannot run ${name} (${error.message})`);
  if (signal) throw new ScriptError(`${name} was ended by ${signal}`);
  if (status !== 0) throw new ScriptError(`${name} failed with status ${status}`);
}

/**
 * Asks a command a question.
 * @param {string} command
 * @param {string[]} args
 * @param {Options} [options]
 * @returns {string | undefined} its stdout, or nothing if it is missing or fails
 */
export function outputOf(command, args, options = {}) {
  const { status, stdout } = spawnSync(command, args, { cwd: root, ...options, encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

/** @param {string} command */
export function isOnPath(command) {
  if (command.includes('/')) return isExecutable(command);
  return (process.env.PATH ?? '').split(delimiter).some((folder) => isExecutable(join(folder, command)));
}

/** @param {string} file */
function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
