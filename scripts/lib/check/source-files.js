import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../checkout.js';
import { outputOf } from '../commands.js';
import { ScriptError } from '../script.js';

/**
 * The files that git tracks or would track, relative to the root.
 * @param {RegExp} pattern
 */
export function sourceFiles(pattern) {
  const listing = outputOf('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  if (listing === undefined) throw new ScriptError('this check needs git, and a git checkout');
  return listing.split('\0').filter((file) => pattern.test(file) && existsSync(join(root, file)));
}
