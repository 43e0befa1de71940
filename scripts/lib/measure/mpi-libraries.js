/** The MPI libraries to compare with, each with the benchmarks built for it. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { dist } from '../checkout.js';
import { AS_PROGRESS, isOnPath, run } from '../commands.js';

/**
 * @typedef {object} MpiLibrary
 * @property {string} name
 * @property {string[]} command starts two ranks of the benchmark program, which pin themselves
 * @property {Record<'shm' | 'tcp', NodeJS.ProcessEnv>} settings
 */

/** conda-forge's wrappers would ask for its own compilers. */
export const MPI_SETTINGS = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_CC: 'gcc',
  MPICH_CC: 'gcc',
};

/** @param {string} sharedMemory */
const openMpi = (sharedMemory) => ({
  options: ['--bind-to', 'none'],
  settings: {
    shm: { OMPI_MCA_pml: 'ob1', OMPI_MCA_btl: `self,${sharedMemory}` },
    tcp: { OMPI_MCA_pml: 'ob1', OMPI_MCA_btl: 'self,tcp', OMPI_MCA_btl_tcp_if_include: 'lo' },
  },
});
const mpich = {
  options: [],
  settings: {
    shm: { UCX_TLS: 'self,sm' },
    tcp: { MPIR_CVAR_NOLOCAL: '1', UCX_TLS: 'self,tcp', UCX_NET_DEVICES: 'lo', FI_PROVIDER: 'tcp' },
  },
};

/**
 * @param {string} folder where the programs go
 * @returns {MpiLibrary[]}
 */
export function buildForMpiLibraries(folder) {
  const inPrefix = (/** @type {string} */ variable) =>
    join(process.env[variable] ?? '/nonexistent', 'bin/mpicc');
  const candidates = [
    { name: 'Open MPI (system)', mpicc: 'mpicc.openmpi', ...openMpi('vader') },
    { name: 'MPICH (system)', mpicc: 'mpicc.mpich', ...mpich },
    { name: 'Open MPI 5', mpicc: inPrefix('RANKWATCH_TEST_OPENMPI5'), ...openMpi('sm') },
    { name: 'MPICH 5', mpicc: inPrefix('RANKWATCH_TEST_MPICH5'), ...mpich },
  ];
  const source = join(dist, 'native/source');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.c'),
  );
  return candidates
    .filter(({ mpicc }) => isOnPath(mpicc))
    .map(({ name, mpicc, options, settings }, index) => {
      const program = join(folder, `mpi-bench-${index}`);
      const runPath = mpicc.includes('/') ? [`-Wl,-rpath,${join(mpicc, '../../lib')}`] : [];
      run(mpicc, ['-O2', '-D_GNU_SOURCE', '-I.', ...runPath, ...files, '-o', program], {
        ...AS_PROGRESS,
        cwd: source,
      });
      return {
        name,
        settings,
        command: [mpicc.replace(/mpicc(?=[^/]*$)/, 'mpirun'), ...options, '-np', '2', program],
      };
    });
}
