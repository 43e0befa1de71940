import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { nativePath } from '@rankwatch/native';
import { outputOf } from '../host/tools.ts';

const TOOL = {
  timeoutMs: 100_000,
  remedy: 'install MPI or load its module, or set RANKWATCH_MPICC and RANKWATCH_MPIRUN',
};
const FLAGS = ['-O2', '-g', '-std=gnu11', '-D_GNU_SOURCE'];

export interface MpiProgram {
  mpirun: string;
  /** What the launcher says to `--version`. */
  version: string;
  program: string;
}

/** Once for each library and version of the source. Home folders are shared, so the file appears whole or not at all. */
export async function buildMpiProgram(nativeFolder: string, env: NodeJS.ProcessEnv): Promise<MpiProgram> {
  const tool = { ...TOOL, env };
  const mpicc = env['RANKWATCH_MPICC'] || 'mpicc';
  const mpirun = env['RANKWATCH_MPIRUN'] || mpicc.replace(/mpicc([^/]*)$/, 'mpirun$1');
  const version = await outputOf(mpirun, ['--version'], tool);
  const sourceFolder = nativePath(nativeFolder, 'source');
  const files = readdirSync(sourceFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.[ch]$/.test(name))
    .toSorted()
    .map((name) => path.join(sourceFolder, name));
  const recipe = await outputOf(mpicc, ['-show'], tool).catch(() => mpicc);
  const hash = createHash('sha256').update(process.arch + version + recipe);
  for (const file of files) hash.update(readFileSync(file));
  const cache = env['XDG_CACHE_HOME'] || path.join(homedir(), '.cache');
  const program = path.join(
    cache,
    'rankwatch/mpi-bench',
    hash.digest('hex').slice(0, 16),
    'rankwatch-mpi-bench',
  );
  if (existsSync(program)) return { mpirun, version, program };

  const unfinished = `${program}.${randomUUID()}`;
  // Some wrappers leave finding their library at run time to an environment that the agent does not have.
  const runPaths = [...recipe.matchAll(/\s-L(\S+)/g)].map(([, folder]) => `-Wl,-rpath,${folder}`);
  const sources = files.filter((file) => file.endsWith('.c'));
  mkdirSync(path.dirname(program), { recursive: true });
  try {
    await outputOf(mpicc, [...FLAGS, ...runPaths, '-I', sourceFolder, ...sources, '-o', unfinished], tool);
    renameSync(unfinished, program);
  } finally {
    rmSync(unfinished, { force: true });
  }
  return { mpirun, version, program };
}
