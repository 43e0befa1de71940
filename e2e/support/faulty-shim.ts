import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { casesFolder } from './mpi.ts';

/** Builds e2e/cases/faulty_shim.c into `folder`, and returns the path to preload. */
export function compileShim(folder: string): string {
  const shim = join(folder, 'shim.so');
  execFileSync('gcc', ['-shared', '-fPIC', join(casesFolder, 'faulty_shim.c'), '-o', shim, '-ldl']);
  return shim;
}
