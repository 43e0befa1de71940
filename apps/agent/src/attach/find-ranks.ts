/** Finds the ranks of a job that never had the probe, by what their launcher put into their environment. */
import { groupBy, type JobQuery } from '@rankwatch/core';
import { listProcFolder, readProcFile, readProcLink, readTaskStat } from '../host/proc.ts';
import { descendantsOf, identify, statusOf, type ProcessId } from '../host/processes.ts';

/** As in packages/native/probe/launch_info.c: inner launchers first. */
const PLACES = [
  ['OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE'],
  ['PMI_RANK', 'PMI_SIZE'],
  ['SLURM_PROCID', 'SLURM_STEP_NUM_TASKS'],
] as const;
const LAUNCHER = /^(orte|prte|hydra|mpirun|mpiexec|srun|slurm)/;
const MAX_ANCESTORS = 8;

export interface FoundRank extends ProcessId {
  rank: number;
  size: number;
  /** The same for all of a job's ranks, on every host. */
  job: string;
  program: string;
}

interface Candidate extends FoundRank {
  slurmJob: string | undefined;
  mapsMpi: boolean;
}

function readEnvironment(pid: number): Map<string, string> {
  const entries = readProcFile(`${pid}/environ`)?.split('\0') ?? [];
  return new Map(
    entries.map((entry) => [entry.slice(0, entry.indexOf('=')), entry.slice(entry.indexOf('=') + 1)]),
  );
}

/** Hydra names a job only by the address that its proxies report to. */
function hydraJobOf(pid: number): string | undefined {
  for (let depth = 0, ancestor = pid; depth < MAX_ANCESTORS; depth++) {
    ancestor = readTaskStat(ancestor)?.parent ?? 0;
    const port = /\0--control-port\0([^\0]+)/.exec(readProcFile(`${ancestor}/cmdline`) ?? '')?.[1];
    if (port !== undefined) return `hydra ${port}`;
  }
  return undefined;
}

function candidateOf(pid: number): Candidate | undefined {
  const environment = readEnvironment(pid);
  const place = PLACES.find(
    ([rank, size]) => /^\d+$/.test(environment.get(rank) ?? '') && /^\d+$/.test(environment.get(size) ?? ''),
  );
  const process = place && identify(pid);
  const program = readProcFile(`${pid}/comm`)?.trim() ?? '';
  if (!place || !process || statusOf(process) === 'gone' || LAUNCHER.test(program)) return undefined;
  // Slurm starts rankwatch's own helpers as tasks too.
  if (/\/rankwatch\.js\0(temporary-agent|inspect)\0/.test(readProcFile(`${pid}/cmdline`) ?? ''))
    return undefined;
  const slurmJob = environment.get('SLURM_JOB_ID');
  const step = `slurm ${slurmJob}.${environment.get('SLURM_STEP_ID')}`;
  const named =
    place[0] === 'OMPI_COMM_WORLD_RANK' ? `pmix ${environment.get('PMIX_NAMESPACE')}` : hydraJobOf(pid);
  return {
    ...process,
    rank: Number(environment.get(place[0])),
    size: Number(environment.get(place[1])),
    job: named ?? (slurmJob === undefined ? `parent ${readTaskStat(pid)?.parent}` : step),
    program,
    slurmJob,
    mapsMpi: /\/libmpi[^/\n]*$/m.test(readProcFile(`${pid}/maps`) ?? ''),
  };
}

/** Hosts that are containers of one machine may see each other's processes. */
function candidatesHere(): Candidate[] {
  const host = readProcLink('self/ns/uts');
  return (listProcFolder('') ?? [])
    .filter((pid) => pid !== process.pid && readProcLink(`${pid}/ns/uts`) === host)
    .flatMap((pid) => candidateOf(pid) ?? []);
}

/** The jobs of a launcher, a script or a rank. */
export function jobsOf(root: ProcessId): string[] {
  const own = candidateOf(root.pid);
  const found = own?.mapsMpi
    ? [own]
    : [root, ...descendantsOf(root)].flatMap(({ pid }) => candidateOf(pid) ?? []);
  // A launcher whose ranks are all on other hosts has only its commands to them.
  const remote = descendantsOf(root).flatMap(
    ({ pid }) => /\0--control-port\0([^\0]+)/.exec(readProcFile(`${pid}/cmdline`) ?? '')?.[1] ?? [],
  );
  return [...new Set([...found.map(({ job }) => job), ...remote.map((port) => `hydra ${port}`)])];
}

/** This host's ranks of those jobs. Wrappers and children inherit a rank's number, so the process that has MPI stands for it. */
export function findRanks({ jobs, slurmJob, launcherIds }: JobQuery): FoundRank[] {
  const isWanted = (each: Candidate): boolean =>
    jobs.includes(each.job) ||
    (slurmJob !== null && each.slurmJob === slurmJob) ||
    launcherIds.some((id) => belongsTo(each.job, id));
  const wanted = candidatesHere().filter(isWanted);
  // The shell of an interactive step is a task too. Only a static program leaves no job with MPI in it.
  const withMpi = new Set(wanted.filter(({ mapsMpi }) => mapsMpi).map(({ job }) => job));
  return [
    ...groupBy(
      wanted.filter(({ job }) => withMpi.size === 0 || withMpi.has(job)),
      ({ job, rank }) => `${job} ${rank}`,
    ).values(),
  ].flatMap((alike) => {
    const oldestFirst = alike.toSorted((a, b) => a.startTime - b.startTime || a.pid - b.pid);
    return oldestFirst.find(({ mapsMpi }) => mapsMpi) ?? oldestFirst.at(-1) ?? [];
  });
}

/** Open MPI 5 numbers a launcher's jobs after an `@`, and Open MPI 4 in the low 16 bits. */
function belongsTo(job: string, launcherId: string): boolean {
  const familyOf = (id: string): string =>
    /^\d+$/.test(id) ? String(Math.floor(Number(id) / 65_536)) : id.replace(/@\d+$/, '');
  return job.startsWith('pmix ') && familyOf(job.slice('pmix '.length)) === familyOf(launcherId);
}

/** Open MPI's launcher gives its own id to the daemons that it starts elsewhere. */
export function launcherIdsOf(root: ProcessId): string[] {
  const ids = descendantsOf(root).flatMap(
    ({ pid }) =>
      /ess_base_(?:jobid|nspace)[\0 ]+"?([^\0 "]+)/.exec(readProcFile(`${pid}/cmdline`) ?? '')?.[1] ?? [],
  );
  return [...new Set(ids)];
}
