/** Compiles the front, the probe, the segment reader and the benchmark rank into dist/native/. */
import { join, relative } from 'node:path';
import { dist } from '../checkout.js';
import { make, nativePackage } from '../make.js';
import { publish } from './publish.js';

/** @type {import('./parts.js').BuildPart} */
export function buildNative(staging) {
  // Relative, because make cannot take a space in the checkout's path.
  make(`OUT=${relative(nativePackage, staging)}`);
  publish(staging, join(dist, 'native'));
  return [];
}
