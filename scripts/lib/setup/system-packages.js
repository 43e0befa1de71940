/** Every Debian or Ubuntu package that the scripts may install: how to tell that it is there, and why it is wanted. */
import { existsSync, readFileSync } from 'node:fs';
import { isOnPath, outputOf } from '../commands.js';

/**
 * @typedef {'build' | 'lint' | 'unit' | 'native' | 'system' | 'cluster' | 'browser' | 'install' | 'rdma' | 'bench' | 'web-bench'} Purpose
 *
 * @typedef {object} SystemPackage
 * @property {string} name
 * @property {Purpose[]} purposes
 * @property {() => boolean} isPresent looks for the tool, not the package, so that a cluster's modules count
 * @property {string} why
 */

/** The C compiler that make will call. */
export const compiler = () => process.env.CC?.split(' ')[0] || 'cc';

/** @param {string} name */
const command = (name) => () => isOnPath(name);

/**
 * @param {string} cc
 * @param {string} header
 */
function findsHeader(cc, header) {
  return outputOf(cc, ['-E', '-x', 'c', '-'], { input: `#include <${header}>\n` }) !== undefined;
}

/** @param {string} name */
const hasLibrary = (name) => () => outputOf('pkg-config', ['--exists', name]) !== undefined;

function hasLibcHeaders() {
  return isOnPath(compiler()) ? findsHeader(compiler(), 'stdio.h') : existsSync('/usr/include/stdio.h');
}

function hasFabricHeaders() {
  return isOnPath(compiler())
    ? findsHeader(compiler(), 'rdma/fabric.h')
    : existsSync('/usr/include/rdma/fabric.h');
}

function hasLibFuzzer() {
  const input = 'int LLVMFuzzerTestOneInput(void) { return 0; }';
  return outputOf('clang', ['-fsanitize=fuzzer', '-x', 'c', '-', '-o', '/dev/null'], { input }) !== undefined;
}

function compiles32Bits() {
  const input = '#include <errno.h>\nint main(void) { return errno; }';
  const words = ['-m32', '-x', 'c', '-', '-o', '/dev/null'];
  return process.arch !== 'x64' || outputOf(compiler(), words, { input }) !== undefined;
}

/** A compiler answers with the bare name when it has no such library. */
function hasSanitizers() {
  return ['libasan.so', 'libubsan.so', 'libtsan.so'].every((library) =>
    outputOf(compiler(), [`-print-file-name=${library}`])?.startsWith('/'),
  );
}

export const WHOLE_BROWSERS = ['chromium', 'chromium-browser', 'google-chrome'];
/** It draws pages as the whole browser does, in under half of the processor time. Ubuntu has no package of it. */
const HEADLESS_SHELL = 'chromium-headless-shell';

/** Ubuntu's chromium-browser is a stub that fails until its snap is installed, so being on PATH is not enough. */
export function findChromium(choices = [HEADLESS_SHELL, ...WHOLE_BROWSERS]) {
  const { RANKWATCH_CHROMIUM: chosen } = process.env;
  return (chosen ? [chosen] : choices).find((name) => outputOf(name, ['--version']) !== undefined);
}

/** @param {string[]} choices */
const hasChromium = (choices) => () => findChromium(choices) !== undefined;

/** Debian's modules belong to Debian's Python, which need not be the first on PATH. */
function hasMpi4py() {
  return outputOf('/usr/bin/python3', ['-c', 'import mpi4py']) !== undefined;
}

function hasStaticBusybox() {
  return outputOf('dpkg', ['--status', 'busybox-static']) !== undefined;
}

function isUbuntu() {
  return existsSync('/etc/os-release') && /^ID=ubuntu$/m.test(readFileSync('/etc/os-release', 'utf8'));
}

/** @type {Purpose[]} */
const RUNS_JOBS = ['system', 'cluster', 'browser', 'install', 'bench'];
/** @type {Purpose[]} */
const MAKES_HOSTS = ['cluster', 'browser'];

/** @type {[SystemPackage['name'], Purpose[], SystemPackage['isPresent'], SystemPackage['why']][]} */
// oxfmt-ignore
const TABLE = [
  ['gcc',             ['build'],              () => isOnPath(compiler()), 'compiles the probe that watches MPI ranks'],
  ['libc6-dev',       ['build'],              hasLibcHeaders,             'the C headers that the probe is compiled with'],
  ['make',            ['build'],              command('make'),            'runs the build of the probe'],
  ['binutils',        ['build'],              command('addr2line'),       'addr2line turns call sites into source lines'],
  ['elfutils',        ['build'],              command('eu-stack'),        "eu-stack takes the stacks of a stuck job's ranks"],
  ['libfabric-dev',   ['build'],              hasFabricHeaders,           'the headers for the ofi transport of the benchmarks'],
  ['gcc',             ['native'],             hasSanitizers,              'brings the ASan, UBSan and TSan runtimes'],
  ['clang',           ['native', 'system'],   command('clang'),           'compiles the fuzzers, and a C++ test job'],
  ['libclang-rt-dev', ['native'],             hasLibFuzzer,               'brings libFuzzer'],
  ['libfabric-bin',   ['bench'],              command('fi_pingpong'),     'fi_pingpong, to compare the ofi transport with'],
  ['git',             ['lint', 'install'],    command('git'),             'lists the files to check; installs from a git URL'],
  ['clang-format',    ['lint'],               command('clang-format'),    'checks the layout of the C code'],
  ['clang-tidy',      ['lint'],               command('clang-tidy'),      'lints the C code'],
  ['openmpi-bin',     RUNS_JOBS,              command('mpirun.openmpi'),  'runs test jobs under Open MPI'],
  ['libopenmpi-dev',  RUNS_JOBS,              () => findsHeader('mpicc.openmpi', 'mpi.h'), 'compiles test jobs for Open MPI'],
  ['mpich',           ['lint', ...RUNS_JOBS], command('mpirun.mpich'),    'runs test jobs under MPICH'],
  ['libmpich-dev',    ['lint', ...RUNS_JOBS], () => findsHeader('mpicc.mpich', 'mpi.h'), 'compiles and lints test jobs for MPICH'],
  ['gfortran',        ['system', 'cluster'],  command('gfortran'),        'compiles the Fortran test jobs'],
  ['g++',             ['system', 'cluster'],  command('g++'),             'compiles the C++ test job'],
  ['pkgconf',         ['lint', 'system'],     command('pkg-config'),      'finds HDF5 and PETSc for their test jobs'],
  ['libhdf5-openmpi-dev', ['lint', 'system'], hasLibrary('hdf5-openmpi'), 'a test job hangs inside HDF5'],
  ['libpetsc-real-dev', ['lint', 'system'],   hasLibrary('petsc'),        'a test job hangs inside PETSc'],
  ['libcoarrays-openmpi-dev', ['system'],     hasLibrary('caf-openmpi'),  'a test job hangs in a coarray statement'],
  ['musl-tools',      ['system'],             command('musl-gcc'),        'compiles a test program with another C library'],
  ['gcc-multilib',    ['system'],             compiles32Bits,             'compiles a 32-bit test program'],
  ['python3-mpi4py',  ['system', 'cluster', 'bench'], hasMpi4py,                  'runs the Python test jobs'],
  ['python3-petsc4py-real', ['system'],       () => existsSync('/usr/lib/petsc/lib/python3/dist-packages/petsc4py'), 'a Python extension that is not mpi4py'],
  ['lammps',          ['system', 'cluster', 'bench'], command('lmp'),     'a real program to throttle, to measure and to soak with'],
  ['hpcc',            ['system', 'bench'],    command('hpcc'),            'a real program that must run with no finding'],
  ['netpipe-openmpi', ['system'],             command('NPopenmpi'),       'a real benchmark to watch under Open MPI'],
  ['netpipe-mpich2',  ['system'],             command('NPmpich2'),        'a real benchmark to watch under MPICH'],
  ['gdb',             ['system', 'cluster'],  command('gdb'),             'takes stacks where eu-stack is missing'],
  ['environment-modules', ['system', 'cluster', 'install'], () => existsSync('/etc/profile.d/modules.sh'), "loads a test sweep's MPI, and the release"],
  ['bsdutils',        ['system'],             command('script'),          '`script` gives a test job a terminal'],
  ['zsh',             ['system'],             command('zsh'),             'tries the completion script for zsh'],
  ['fish',            ['system'],             command('fish'),            'tries the completion script for fish'],
  ['bash-completion', ['system'],             () => existsSync('/usr/share/bash-completion/bash_completion'), 'loads the completion script for bash'],
  ['mandoc',          ['system'],             command('mandoc'),          'checks the man page'],
  ['man-db',          ['install'],            command('manpath'),         "finds an installation's man page"],
  ['iproute2',        [...RUNS_JOBS, 'rdma'], command('ip'),              'gives test hosts, and Open MPI 5, networks of their own'],
  ['openssl',         ['system', 'browser'],  command('openssl'),         'makes a certificate for the tests of TLS'],
  ['openssh-client',  MAKES_HOSTS,            command('ssh'),             'starts agents on the test hosts'],
  ['dropbear-bin',    MAKES_HOSTS,            command('dropbear'),        "the test hosts' ssh server; it starts no service"],
  ['curl',            MAKES_HOSTS,            command('curl'),            'asks a hub on a test host'],
  ['slurmctld',       MAKES_HOSTS,            command('slurmctld'),       "the test hosts' Slurm controller"],
  ['slurmd',          MAKES_HOSTS,            command('slurmd'),          "their Slurm daemons"],
  ['slurm-client',    MAKES_HOSTS,            command('sbatch'),          'sbatch and srun'],
  ['munge',           MAKES_HOSTS,            command('munged'),          "Slurm's authentication"],
  ['nftables',        ['cluster'],            command('nft'),             'drops packets between the test hosts'],
  ['procps',          ['cluster'],            command('pgrep'),           "finds a site agent's processes"],
  ['faketime',        ['cluster'],            command('faketime'),        "sets a test host's clock wrong"],
  ['prometheus',      ['system'],             command('promtool'),        'promtool checks the alert rules'],
  ['qemu-system-x86', ['rdma'],               command('qemu-system-x86_64'), 'runs the guest'],
  ['busybox-static',  ['rdma'],               hasStaticBusybox,           "the guest's first process"],
  ['cpio',            ['rdma'],               command('cpio'),            "packs the guest's initrd"],
  ['xz-utils',        ['rdma'],               command('xz'),              "unpacks the source of soft-iWARP"],
  ['ibverbs-providers', ['rdma'],             () => existsSync('/etc/libibverbs.d/siw.driver'), 'the verbs drivers of both devices'],
  [isUbuntu() ? 'chromium-browser' : 'chromium', ['browser', 'web-bench'], hasChromium(WHOLE_BROWSERS), 'shows the dashboard to the browser tests'],
  [HEADLESS_SHELL,    isUbuntu() ? [] : ['browser'], hasChromium([HEADLESS_SHELL]), 'does that faster, for most of them'],
];

/**
 * Only root can make hosts, so nobody else is asked to install what they need.
 * @param {Purpose[]} purposes
 */
const canServe = (purposes) => purposes !== MAKES_HOSTS || process.getuid?.() === 0;

/**
 * @param {Purpose[]} wanted
 * @returns {SystemPackage[]}
 */
export function missingPackages(wanted) {
  return TABLE.map(([name, purposes, isPresent, why]) => ({ name, purposes, isPresent, why })).filter(
    ({ purposes, isPresent }) =>
      purposes.some((purpose) => wanted.includes(purpose) && canServe(purposes)) && !isPresent(),
  );
}

/** Without the others, findings only lose their source lines and stacks, and the benchmarks lose ofi. */
export function canCompile() {
  const isOptional = (/** @type {SystemPackage} */ { name }) =>
    ['binutils', 'elfutils', 'libfabric-dev'].includes(name);
  return process.platform === 'linux' && missingPackages(['build']).every(isOptional);
}
