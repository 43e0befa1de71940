/** Compiles the front, the probe, the segment reader and the benchmark rank into dist/native/, and puts py-spy beside it. */
import { join, relative } from 'node:path';
import { dist } from '../checkout.js';
import { make, nativePackage } from '../make.js';
import { say, ScriptError } from '../script.js';
import { copyCondaProgram } from './conda-program.js';
import { publish } from './publish.js';

/** @type {import('./parts.js').BuildPart} */
export function buildNative(staging) {
  // Relative, because make cannot take a space in the checkout's path.
  make(`OUT=${relative(nativePackage, staging)}`);
  publish(staging, join(dist, 'native'));
  placePySpy(join(staging, 'py-spy'));
  return [];
}

/**
 * Without it, the command looks on the PATH.
 * @param {string} staging
 */
function placePySpy(staging) {
  const prefix = process.env.RANKWATCH_BUILD_PY_SPY;
  if (!prefix) return;
  try {
    copyCondaProgram(prefix, 'py-spy', staging);
    publish(staging, join(dist, 'py-spy'));
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    say(`Going on without py-spy: ${error.message}.`);
  }
}
