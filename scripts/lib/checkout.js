/** Where things are in this checkout. */
import { join } from 'node:path';

export const root = join(import.meta.dirname, '../..');
export const dist = join(root, 'dist');
/** Intermediate files. Beside dist/, so that a rename between the two never crosses file systems. */
export const scratch = join(root, 'build');

/**
 * A command that one of the root's development packages installs.
 * @param {string} name
 */
export function packageCommand(name) {
  return join(root, 'node_modules/.bin', name);
}
