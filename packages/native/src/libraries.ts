import { existsSync } from 'node:fs';
import path from 'node:path';
import { RankwatchError } from '@rankwatch/core';

/** Throws where the library was not built, as on a machine that had no compiler. */
export function libraryPath(nativeFolder: string, name: 'probe' | 'reader'): string {
  const library = path.resolve(nativeFolder, `librankwatch-${name}.so`);
  if (existsSync(library)) return library;
  throw new RankwatchError(
    'unavailable',
    `${library} is missing; install a C compiler and make, and build again`,
  );
}
