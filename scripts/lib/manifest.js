import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * The fields of a package.json that the scripts read.
 * @typedef {object} Manifest
 * @property {string} name
 * @property {string} [version]
 * @property {unknown} [license]
 * @property {string} [packageManager]
 * @property {Record<string, string>} [dependencies]
 * @property {Record<string, string>} [optionalDependencies]
 */

/**
 * @param {string} folder
 * @returns {Manifest}
 */
export function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
}
