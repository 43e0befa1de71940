import { hostname } from 'node:os';
import { parseHostlist } from '@rankwatch/core';

/** The Slurm job that this command runs in. */
export interface Allocation {
  jobId: string;
  nodes: string[];
  /** Slurm's name for this host, if it is one of them. */
  ownNode: string | undefined;
  submitFolder: string;
  submitHost: string | undefined;
  /** srun has started this command many times over, as its tasks. */
  isOneOfMany: boolean;
}

export function findAllocation(env = process.env): Allocation | undefined {
  const jobId = env['SLURM_JOB_ID'];
  if (jobId === undefined || !/^\d+$/.test(jobId)) return undefined;
  let nodes: string[] = [];
  try {
    nodes = parseHostlist(env['SLURM_JOB_NODELIST'] ?? '');
  } catch {
    // An ssh session that was adopted into a job has the id and no list.
  }
  const names = [env['SLURMD_NODENAME'], hostname(), hostname().replace(/\..*/, '')];
  return {
    jobId,
    nodes,
    ownNode: names.find((name) => name !== undefined && nodes.includes(name)),
    submitFolder: env['SLURM_SUBMIT_DIR'] ?? process.cwd(),
    submitHost: env['SLURM_SUBMIT_HOST'],
    isOneOfMany: Number(env['SLURM_STEP_NUM_TASKS']) > 1 && env['SLURM_PTY_PORT'] === undefined,
  };
}

/** What this host goes by: in an allocation, what Slurm calls it. */
export const ownHost = (): string => findAllocation()?.ownNode ?? hostname();

export function isOwnHost(host: string): boolean {
  return [ownHost(), hostname(), 'localhost', '127.0.0.1'].includes(host);
}
