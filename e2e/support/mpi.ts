/** The MPI installations under test, each pinned to loopback. */
import { execFileSync } from 'node:child_process';
import { isAbsolute, join, parse } from 'node:path';
import { compileOnce } from './compile-once.ts';
import { nappingWords } from './naps.ts';

export const casesFolder = join(import.meta.dirname, '../cases');

export interface Mpi {
  name: string;
  mpicc: string;
  mpifort: string;
  mpirun: string;
  /** What a compiler that is not the library's own wrapper needs, after the source. */
  flags?: string[];
  /** Goes in front of the launcher. */
  prefix: string[];
  /** What `requireTools` must find. */
  tools: string[];
  /** Its waiting ranks sleep in tests, where naps.ts allows that. */
  naps?: boolean;
}

/** Settings for every library at once, since each ignores the others'. */
export const mpiEnvironment = {
  OMPI_ALLOW_RUN_AS_ROOT: '1',
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: '1',
  OMPI_MCA_rmaps_base_oversubscribe: '1',
  PRTE_MCA_rmaps_default_mapping_policy: ':oversubscribe',
  OMPI_MCA_mpi_yield_when_idle: '1',
  // Each launcher and rank would load the drivers of graphics cards, to look for some.
  HWLOC_PLUGINS_PATH: '/nonexistent',
  OMPI_MCA_pml: 'ob1',
  OMPI_MCA_btl: '^tcp,openib,uct,ofi,usnic',
  OMPI_MCA_btl_tcp_if_include: 'lo',
  OMPI_MCA_oob_tcp_if_include: 'lo',
  PRTE_MCA_prte_if_include: 'lo',
  HYDRA_IFACE: 'lo',
  I_MPI_HYDRA_IFACE: 'lo',
  I_MPI_FABRICS: 'shm',
  I_MPI_PIN: 'off',
  UCX_TLS: 'self,sm',
  UCX_NET_DEVICES: 'lo',
  FI_PROVIDER: 'tcp',
  FI_TCP_IFACE: 'lo',
  // conda-forge's wrappers would ask for its own compilers.
  OMPI_CC: 'gcc',
  MPICH_CC: 'gcc',
  OMPI_FC: 'gfortran',
};

/** For a test that is not about how a job ends. Open MPI's launcher otherwise lets the ranks spin for a second more. */
export const endsAtOnce = { OMPI_MCA_odls_base_sigkill_timeout: '0' };

/** What makes either library use that stack between its ranks. */
export const stacks = {
  tcp: { OMPI_MCA_btl: 'self,tcp' },
  ucx: {
    OMPI_MCA_pml: 'ucx',
    OMPI_MCA_pml_ucx_tls: 'any',
    OMPI_MCA_pml_ucx_devices: 'any',
    OMPI_MCA_btl: 'self',
    MPIR_CVAR_CH4_NETMOD: 'ucx',
  },
  ofi: {
    OMPI_MCA_pml: 'cm',
    OMPI_MCA_mtl: 'ofi',
    OMPI_MCA_mtl_ofi_provider_include: 'tcp;ofi_rxm',
    OMPI_MCA_btl: 'self',
    MPIR_CVAR_CH4_NETMOD: 'ofi',
  },
};

function installation(name: string, path: (tool: string) => string, compiler = 'mpicc'): Mpi {
  const [mpicc, mpirun] = [path(compiler), path('mpirun')];
  return { name, mpicc, mpifort: path('mpifort'), mpirun, prefix: [], tools: [mpicc, mpirun] };
}

/** In a network namespace of its own, which has only loopback. */
export function isolated(mpi: Mpi): Mpi {
  const prefix = ['unshare', '--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  return { ...mpi, prefix, tools: [...mpi.tools, 'unshare', 'ip'] };
}

/** A path in one of the conda-forge environments that scripts/test makes. */
export const inEnvironment = (variable: string, ...parts: string[]) =>
  join(process.env[variable] ?? `/$${variable}`, ...parts);

const inPrefix = (variable: string) => (tool: string) => inEnvironment(variable, 'bin', tool);

export const openMpi: Mpi = { ...installation('Open MPI', (tool) => `${tool}.openmpi`), naps: true };
export const mpich: Mpi = { ...installation('MPICH', (tool) => `${tool}.mpich`), naps: true };
/** Its launcher refuses loopback while the host has any other interface. */
export const openMpi5 = isolated(installation('Open MPI 5', inPrefix('RANKWATCH_TEST_OPENMPI5')));
export const mpich5 = installation('MPICH 5', inPrefix('RANKWATCH_TEST_MPICH5'));
export const standardAbi = installation('the standard ABI', inPrefix('RANKWATCH_TEST_MPICH5'), 'mpicc_abi');

const intel = (...parts: string[]) => inEnvironment('RANKWATCH_TEST_INTEL_MPI', ...parts);
const mpichHeaders = inEnvironment('RANKWATCH_TEST_MPICH5', 'include');
/** Only its run-time files are free to install. It has MPICH's ABI, so MPICH's headers serve. */
export const intelMpi = isolated({
  name: 'Intel MPI',
  mpicc: 'gcc',
  mpifort: 'gfortran',
  mpirun: intel('bin/mpiexec'),
  flags: [`-I${mpichHeaders}`, intel('lib/libmpi.so.12'), `-Wl,-rpath,${intel('lib')}`],
  prefix: [],
  tools: ['gcc', intel('bin/mpiexec'), mpichHeaders],
});

/** Any other flag may name a file that the test has made, which another test would make differently. */
const SELF_CONTAINED_FLAG = /^-(?:[DOfgm][\w=,-]*|no-pie|pg|shared)$/;

/** Builds a program of e2e/cases into `folder`, with debug information, and returns its path. */
export function compileCase(mpi: Mpi, file: string, folder: string, flags: string[] = []): string {
  const { name, ext } = parse(file);
  const program = join(folder, name);
  const compiler =
    { '.c': mpi.mpicc, '.cpp': mpi.mpicc.replace(/mpicc(?!.*\/)/, 'mpicxx') }[ext] ?? mpi.mpifort;
  // conda-forge's MPICH leaves finding its library to an activated environment.
  const runPath = isAbsolute(compiler) ? [`-Wl,-rpath,${join(compiler, '../../lib')}`] : [];
  // Its Fortran modules can be read only by the compiler that came with it.
  const fortran = isAbsolute(compiler) ? { MPICH_FC: join(compiler, '../gfortran') } : {};
  const naps = mpi.naps ? nappingWords(file, flags) : [];
  const words = ['-g', '-O0', ...runPath, ...flags, join(casesFolder, file), ...naps, ...(mpi.flags ?? [])];
  const compile = () =>
    execFileSync(compiler, [...words, '-o', program, '-pthread', '-lm'], {
      cwd: folder,
      env: { ...process.env, ...mpiEnvironment, ...fortran },
      stdio: 'pipe',
    });
  if (flags.every((flag) => SELF_CONTAINED_FLAG.test(flag)))
    compileOnce([compiler, ...words], program, compile);
  else compile();
  return program;
}

export function launch(mpi: Mpi, ranks: number, ...command: string[]): string[] {
  return [...mpi.prefix, mpi.mpirun, '-np', String(ranks), ...command];
}
