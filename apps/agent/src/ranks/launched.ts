/** Tells a rank from outside, by what its launcher put into its environment. packages/native/probe/launch_info.c does so from inside. */
import { readFileSync, statSync } from 'node:fs';
import { limits, remember, truncate } from '@rankwatch/core';
import { readProcFile, readProcLink, readTaskStat } from '../host/proc.ts';
import { identify, statusOf, type ProcessId } from '../host/processes.ts';

/** Inner launchers first. */
const NUMBERINGS = [
  ['OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE'],
  ['PMI_RANK', 'PMI_SIZE'],
  ['SLURM_PROCID', 'SLURM_STEP_NUM_TASKS'],
] as const;
const LAUNCHER = /^(orte|prte|hydra_|mpirun|mpiexec|srun$|slurmstepd|palsd)/;
const MAX_ANCESTORS = 16;
const MAX_PROGRAM_BYTES = 64 * 1024 * 1024;

export type Environment = Partial<Record<string, string>>;

/** A process with a rank's variables. The rank's wrappers, and the tools that it runs, have them too. */
export interface Launched extends ProcessId {
  rank: number;
  size: number;
  /** The same for all of a step's ranks, on every host. Where the probe's name holds across hosts, it is that. */
  world: string;
  program: string;
  /** The launcher itself started it. */
  isTask: boolean;
  environment: Environment;
}

export function readEnvironment(pid: number): Environment {
  const entries = readProcFile(`${pid}/environ`)?.split('\0') ?? [];
  return Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2)));
}

/** The first answer that the process or one of its ancestors gives. */
export function findInAncestors(pid: number, ask: (pid: number) => string | undefined): string | undefined {
  for (let depth = 0, each = pid; each > 0 && depth < MAX_ANCESTORS; depth++) {
    const answer = ask(each);
    if (answer !== undefined) return answer;
    each = readTaskStat(each)?.parent ?? 0;
  }
  return undefined;
}

export function readLaunched(pid: number): Launched | undefined {
  const environment = readEnvironment(pid);
  const numbering = NUMBERINGS.find((names) => names.every((name) => /^\d+$/.test(environment[name] ?? '')));
  const [rank = 0, size = 0] = numbering?.map((name) => Number(environment[name])) ?? [];
  const process = rank < size && size <= limits.ranks ? identify(pid) : undefined;
  // Hosts that are containers of one machine may see each other's processes.
  if (!process || readProcLink(`${pid}/ns/uts`) !== readProcLink('self/ns/uts')) return undefined;
  const parent = readTaskStat(pid)?.parent;
  const [program = '', parentProgram = ''] = [pid, parent].map((id) => readProcFile(`${id}/comm`)?.trim());
  // Slurm starts the daemons of other launchers as tasks, and rankwatch's own helpers too.
  const isHelper = /\/rankwatch\.js\0(temporary-agent|inspect)\0/.test(readProcFile(`${pid}/cmdline`) ?? '');
  if (isHelper || LAUNCHER.test(program) || statusOf(process) === 'gone') return undefined;
  const world = truncate(worldOf(pid, environment) ?? `parent ${parent}`, limits.nameLength);
  return { ...process, rank, size, world, program, isTask: LAUNCHER.test(parentProgram), environment };
}

function worldOf(pid: number, env: Environment): string | undefined {
  if (env['OMPI_COMM_WORLD_RANK'] && env['PMIX_NAMESPACE'])
    return `pmix ${env['PMIX_NAMESPACE'].slice(0, 80)} ${hashOf(env['OMPI_MCA_orte_precondition_transports'])}`;
  const hydra = env['MPI_LOCALRANKID'] && findInAncestors(pid, hydraLaunchOf);
  if (hydra) {
    const group = env['HYDRA_BSTRAP_PGID'] ?? findInAncestors(pid, (each) => optionOf(each, '--pgid'));
    return Number(group) > 0 ? `${hydra}@${group}` : hydra;
  }
  if (env['PALS_APID']) return `pals ${env['PALS_APID']}`;
  return env['SLURM_JOB_ID'] && `slurm ${env['SLURM_JOB_ID']}.${env['SLURM_STEP_ID']}`;
}

/** The probe names a launch, and so does Intel's Hydra. MPICH's has only the address that its proxies report to. */
export function hydraLaunchOf(pid: number): string | undefined {
  const { RANKWATCH_LAUNCH, I_MPI_HYDRA_UUID } = readEnvironment(pid);
  const name = RANKWATCH_LAUNCH ?? I_MPI_HYDRA_UUID ?? optionOf(pid, '--control-port');
  return name && `hydra ${name}`;
}

function optionOf(pid: number, option: string): string | undefined {
  return readProcFile(`${pid}/cmdline`)?.split(`\0${option}\0`)[1]?.split('\0', 1)[0];
}

/** The low half of `rw_hash_bytes` in packages/native/telemetry/hash.h. */
function hashOf(text = ''): string {
  const mix = (value: bigint, shift: bigint): bigint => {
    const product = BigInt.asUintN(64, value * 0x9e3779b97f4a7c15n);
    return product ^ (product >> shift);
  };
  const hash = [...Buffer.from(text)].reduce((sum, byte) => mix(mix(sum + 1n, 32n) + BigInt(byte), 29n), 0n);
  return BigInt.asUintN(32, hash).toString(16).padStart(8, '0');
}

/** Of the processes that have one rank's number, the first that has MPI is the rank. Until one has, its launcher's task stands for it. */
export function chooseRank(alike: readonly Launched[]): (Launched & { hasMpi: boolean }) | undefined {
  const oldestFirst = alike.toSorted((a, b) => a.startTime - b.startTime || a.pid - b.pid);
  const withMpi = oldestFirst.find(hasMpi);
  const chosen = withMpi ?? oldestFirst.find(({ isTask }) => isTask);
  return chosen && { ...chosen, hasMpi: withMpi !== undefined };
}

const namesMpi = new Map<string, boolean>();

/** A debugger maps the library too, but only to read it. A static program has MPI in its own file. */
function hasMpi({ pid }: ProcessId): boolean {
  if (/^\S+ r-xp .*\/libmpi[^/\n]*$/m.test(readProcFile(`${pid}/maps`) ?? '')) return true;
  try {
    const program = `/proc/${pid}/exe`;
    const { dev, ino, size, mtimeMs } = statSync(program);
    const search = (): boolean => size <= MAX_PROGRAM_BYTES && readFileSync(program).includes('MPI_Init');
    return remember(namesMpi, `${dev} ${ino} ${mtimeMs}`, search);
  } catch {
    return false;
  }
}
