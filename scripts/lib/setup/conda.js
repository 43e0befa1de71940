/** What is taken from conda-forge: MPI libraries newer than Debian's, OSU, programs that Debian would run as services, py-spy, and the tools for a release. */
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { AS_PROGRESS, isOnPath, run } from '../commands.js';
import { withLock } from '../lock.js';
import { say, ScriptError } from '../script.js';

export const OLDEST_GLIBC = '2.28';
const CONDA_PLATFORM = process.arch === 'arm64' ? 'linux-aarch64' : 'linux-64';

/** The tests find each environment's prefix in its variable. */
const ENVIRONMENTS = [
  {
    variable: 'RANKWATCH_TEST_MPICH5',
    folder: 'mpich5',
    specs: ['mpich=5', 'mpi4py', 'gfortran'],
    wantedFor: ['system', 'cluster', 'bench'],
  },
  {
    variable: 'RANKWATCH_TEST_OPENMPI5',
    folder: 'openmpi5',
    specs: ['openmpi=5', 'mpi4py=4.1'],
    wantedFor: ['system', 'cluster', 'bench'],
  },
  {
    variable: 'RANKWATCH_TEST_INTEL_MPI',
    folder: 'intel-mpi',
    specs: ['impi_rt'],
    wantedFor: ['system', 'cluster'],
  },
  {
    variable: 'RANKWATCH_TEST_OLD_GLIBC',
    folder: 'old-glibc',
    specs: [`sysroot_${CONDA_PLATFORM}=2.17`],
    wantedFor: ['system'],
  },
  { variable: 'RANKWATCH_TEST_OSU', folder: 'osu', specs: ['mvapich'], wantedFor: ['system', 'bench'] },
  {
    variable: 'RANKWATCH_TEST_DEPLOY',
    folder: 'deploy',
    specs: ['docker-compose', 'nginx', 'oauth2-proxy'],
    wantedFor: ['cluster', 'browser'],
  },
  { variable: 'RANKWATCH_TEST_APPTAINER', folder: 'apptainer', specs: ['apptainer'], wantedFor: ['cluster'] },
  {
    variable: 'RANKWATCH_BUILD_PY_SPY',
    folder: 'py-spy',
    specs: ['py-spy>=0.4.2'],
    wantedFor: ['build', 'system', 'cluster', 'release', 'install'],
  },
  {
    variable: 'RANKWATCH_RELEASE_TOOLS',
    folder: 'release',
    specs: [
      `gcc_impl_${CONDA_PLATFORM}=14`,
      `sysroot_${CONDA_PLATFORM}=${OLDEST_GLIBC}`,
      'nodejs=22',
      'patchelf',
    ],
    wantedFor: ['release', 'install'],
  },
];

/**
 * Sets each variable that is not set yet, creating its environment the first time.
 * @param {string[]} purposes
 * @returns {Promise<string[]>} the libraries that could not be had
 */
export async function setUpCondaLibraries(purposes) {
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'rankwatch');
  const missing = [];
  for (const { variable, folder, specs, wantedFor } of ENVIRONMENTS) {
    if (process.env[variable] || !wantedFor.some((purpose) => purposes.includes(purpose))) continue;
    const prefix = join(cache, folder);
    try {
      await withLock(prefix, () => createOnce(prefix, specs));
      process.env[variable] = prefix;
    } catch (error) {
      if (!(error instanceof ScriptError)) throw error;
      say(`What needs ${specs.join(' and ')} from conda-forge is left out: ${error.message}.`);
      missing.push(folder);
    }
  }
  return missing;
}

/**
 * @param {string} prefix
 * @param {string[]} specs
 */
function createOnce(prefix, specs) {
  // Written last, so that an interrupted download is started again.
  const stamp = join(prefix, '.complete');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === specs.join(' ')) return;
  if (!isOnPath('micromamba')) throw new ScriptError('micromamba is not on PATH');
  say(`Installing ${specs.join(' and ')} from conda-forge into ${prefix}, once.`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(join(prefix, '..'), { recursive: true });
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, ...specs], AS_PROGRESS);
  writeFileSync(stamp, specs.join(' '));
}
