/** Which Slurm job a process is in, by what only root can have set. Its environment is the user's to write. */
import { readProcFile, readTaskStat, userOf } from '../host/proc.ts';

const MAX_ANCESTORS = 64;

/** Anchored, since users may name cgroups under their own slice as they like. */
const CGROUPS = [
  /^\d+:[^:]+:\/slurm[^/]*\/uid_\d+\/job_(\d{1,10})(?:\/|$)/m,
  /^0::\/system\.slice\/[^/]*slurmstepd\.scope\/job_(\d{1,10})(?:\/|$)/m,
];

export function jobInCgroups(text: string): string | undefined {
  return CGROUPS.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
}

/**
 * Without cgroups, Slurm itself takes a step's processes to be the descendants of its slurmstepd. Looking there takes no
 * other program, as `scontrol listpids` would, and so is done before even a rank that crashes at once has gone.
 */
export function slurmJobOf(pid: number): string | undefined {
  const byCgroup = jobInCgroups(readProcFile(`${pid}/cgroup`) ?? '');
  if (byCgroup !== undefined) return byCgroup;
  for (let depth = 0, each = pid; each > 1 && depth < MAX_ANCESTORS; depth++) {
    if (readProcFile(`${each}/comm`) === 'slurmstepd\n' && userOf(each) === 0)
      return /^slurmstepd: \[(\d{1,10})[.+\]]/.exec(readProcFile(`${each}/cmdline`) ?? '')?.[1];
    each = readTaskStat(each)?.parent ?? 0;
  }
  return undefined;
}
