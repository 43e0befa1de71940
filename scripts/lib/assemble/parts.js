/** Builds parts of dist/, each in a staging folder first, so that a failed build leaves the last good one. */
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { dist, root, scratch } from '../checkout.js';
import { withLock } from '../lock.js';
import { say } from '../script.js';
import { buildCli } from './cli.js';
import { placeCommand } from './command.js';
import { recordLicences } from './licences.js';
import { buildNative } from './native.js';
import { buildWeb } from './web.js';

/**
 * Builds into an empty folder and publishes the result. Returns the files that it bundled or copied.
 * @typedef {(staging: string) => string[] | Promise<string[]>} BuildPart
 */

/** @type {Record<string, BuildPart>} */
const PARTS = { native: buildNative, cli: buildCli, web: buildWeb };

export const PART_NAMES = Object.keys(PARTS);

/** @param {string[]} names */
export async function buildParts(names) {
  await withLock(dist, async () => {
    for (const [name, build] of Object.entries(PARTS)) {
      if (names.includes(name)) await buildPart(name, build);
    }
    placeCommand(root);
  });
}

/**
 * @param {string} name
 * @param {BuildPart} build
 */
async function buildPart(name, build) {
  const startedMs = performance.now();
  const staging = join(scratch, 'staging', name);
  rmSync(staging, { recursive: true, force: true });
  mkdirSync(staging, { recursive: true });
  recordLicences(name, await build(staging));
  rmSync(staging, { recursive: true });
  say(`Built ${name} in ${((performance.now() - startedMs) / 1000).toFixed(1)} s`);
}
