import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { nativePath } from '@rankwatch/native';
import { outputOf } from '../host/tools.ts';
import { commonWords, isOversubscribed, settingsOf, type Engine } from './engine.ts';
import { mpiSettings } from './mpi-settings.ts';

const TOOL = {
  timeoutMs: 100_000,
  remedy: 'install MPI or load its module, or set RANKWATCH_MPICC and RANKWATCH_MPIRUN',
};
const FLAGS = ['-O2', '-g', '-std=gnu11', '-D_GNU_SOURCE'];

/** Runs the same benchmarks on the site's MPI: `RANKWATCH_MPICC` or `mpicc`, and the launcher that goes with it. */
export function createMpiEngine(nativeFolder: string): Engine {
  return async (_run, spec, hostRanks) => {
    const { mpirun, version, program } = await prepareMpi(nativeFolder);
    const { launcherWords, settings, routes } = mpiSettings(version, spec, isOversubscribed(hostRanks));
    const words = [
      mpirun,
      ...launcherWords,
      '-np',
      String(spec.np),
      program,
      ...commonWords(spec, hostRanks, spec.device),
    ];
    return { commands: [{ rank: null, words, settings: { ...settings, ...settingsOf(spec) } }], routes };
  };
}

export async function prepareMpi(
  nativeFolder: string,
): Promise<{ mpirun: string; version: string; program: string }> {
  const mpicc = process.env['RANKWATCH_MPICC'] || 'mpicc';
  const mpirun = process.env['RANKWATCH_MPIRUN'] || mpicc.replace(/mpicc([^/]*)$/, 'mpirun$1');
  const version = await outputOf(mpirun, ['--version'], TOOL);
  return { mpirun, version, program: await build(mpicc, version, nativePath(nativeFolder, 'source')) };
}

/** Once for each library and version of the source. Home folders are shared, so the file appears whole or not at all. */
async function build(mpicc: string, version: string, sourceFolder: string): Promise<string> {
  const files = readdirSync(sourceFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.[ch]$/.test(name))
    .toSorted()
    .map((name) => path.join(sourceFolder, name));
  const recipe = await outputOf(mpicc, ['-show'], TOOL).catch(() => mpicc);
  const hash = createHash('sha256').update(process.arch + version + recipe);
  for (const file of files) hash.update(readFileSync(file));
  const cache = process.env['XDG_CACHE_HOME'] || path.join(homedir(), '.cache');
  const program = path.join(
    cache,
    'rankwatch/mpi-bench',
    hash.digest('hex').slice(0, 16),
    'rankwatch-mpi-bench',
  );
  if (existsSync(program)) return program;

  const unfinished = `${program}.${process.pid}`;
  // Some wrappers leave finding their library at run time to an environment that the agent does not have.
  const runPaths = [...recipe.matchAll(/\s-L(\S+)/g)].map(([, folder]) => `-Wl,-rpath,${folder}`);
  const sources = files.filter((file) => file.endsWith('.c'));
  mkdirSync(path.dirname(program), { recursive: true });
  try {
    await outputOf(mpicc, [...FLAGS, ...runPaths, '-I', sourceFolder, ...sources, '-o', unfinished], TOOL);
    renameSync(unfinished, program);
  } finally {
    rmSync(unfinished, { force: true });
  }
  return program;
}
