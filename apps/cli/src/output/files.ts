import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';

/** Whoever reads the file sees the old contents or the new, even if the allocation ends in the middle. */
export function writeAtomically(file: string, content: string | Buffer, mode = 0o666): void {
  // Renaming over /dev/stdout or a pipe would replace it, and over a link would cut the link.
  if (isSpecial(file)) return writeFileSync(file, content, { flag: 'a' });
  // Any other path stays relative, since Node cannot name a working folder whose name is not UTF-8.
  const target = existsSync(file) && lstatSync(file).isSymbolicLink() ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function isSpecial(file: string): boolean {
  const isDescriptor = /^\/(dev\/(std(out|err)$|fd\/)|proc\/)/.test(file);
  return isDescriptor || (existsSync(file) && !statSync(file).isFile());
}

/** Refuses a path that cannot be written now, so that a job's results are not lost hours later. */
export function requireWritable(option: string, file: string): void {
  try {
    if (file === '' || file.endsWith('/') || statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
      throw new Error('it is a folder');
    }
    accessSync(isSpecial(file) ? file : path.dirname(file), constants.W_OK);
  } catch (error) {
    throw new RankwatchError('usage', `${option} cannot write ${file}: ${messageOf(error)}`, error);
  }
}
