/** Compiles the probe and the segment reader into dist/native/. */
import { availableParallelism } from 'node:os';
import { join, relative } from 'node:path';
import { dist, root } from '../checkout.js';
import { AS_PROGRESS, run } from '../commands.js';
import { publish } from './publish.js';

/** @type {import('./parts.js').BuildPart} */
export function buildNative(staging) {
  const cwd = join(root, 'packages/native');
  // Relative, because make cannot take a space in the checkout's path.
  const out = relative(cwd, staging);
  run('make', ['--silent', `--jobs=${availableParallelism()}`, `OUT=${out}`], { ...AS_PROGRESS, cwd });
  publish(staging, join(dist, 'native'));
  return [];
}
