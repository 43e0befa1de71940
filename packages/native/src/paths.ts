import { existsSync } from 'node:fs';
import path from 'node:path';
import { RankwatchError } from '@rankwatch/core';

/** `source` is the folder of the benchmarks' C files. */
type Built =
  | 'librankwatch-probe.so'
  | 'librankwatch-probe-stage2.so'
  | 'librankwatch-reader.so'
  | 'librankwatch-host.so'
  | 'rankwatch-helper'
  | 'rankwatch-test-job'
  | 'rankwatch-bench'
  | 'rankwatch-providers'
  | 'source';

/** Throws where it was not built, as on a machine that had no compiler. */
export function nativePath(nativeFolder: string, name: Built): string {
  const file = path.resolve(nativeFolder, name);
  if (process.platform !== 'linux')
    throw new RankwatchError('unavailable', 'ranks are run and watched only on Linux');
  if (existsSync(file)) return file;
  throw new RankwatchError(
    'unavailable',
    `${file} is missing; install a C compiler and make, and build again`,
  );
}
