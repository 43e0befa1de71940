import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { ScriptError } from '../script.js';

const TIMEOUT_MS = 120_000;
/** Some MPI libraries never return from MPI_Finalize. */
const EXIT_GRACE_MS = 1500;

/**
 * Runs a command to its end, and returns the number that the pattern's group finds in its output.
 * @param {string[]} command
 * @param {RegExp} pattern
 * @param {NodeJS.ProcessEnv} [settings]
 */
export async function capture([program = '', ...words], pattern, settings = {}) {
  const child = spawn(program, words, { env: { ...process.env, ...settings }, timeout: TIMEOUT_MS });
  let output = '';
  /** @type {NodeJS.Timeout | undefined} */
  let grace;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      output += text;
      if (pattern.test(output)) grace ??= setTimeout(() => child.kill(), EXIT_GRACE_MS);
    });
  }
  await once(child, 'close');
  clearTimeout(grace);
  const figure = Number(pattern.exec(output)?.[1]);
  if (figure > 0) return figure;
  throw new ScriptError(`${[program, ...words].join(' ')} gave no figure:\n${output}`);
}
