import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { casesFolder } from './mpi.ts';

/** Builds a shim of e2e/cases into `folder`, and returns the path to preload. */
export function compileShim(folder: string, file = 'faulty_shim.c'): string {
  const shim = join(folder, 'shim.so');
  execFileSync('gcc', ['-shared', '-fPIC', join(casesFolder, file), '-o', shim, '-ldl']);
  return shim;
}
