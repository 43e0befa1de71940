import { hostname } from 'node:os';
import { queryJob, readRollOut, siteFolder } from '@rankwatch/agent';
import { isRolledOut, limits, parseHostlist, truncate, type Job } from '@rankwatch/core';

const SQUEUE_TIMEOUT_MS = 3000;

/** The Slurm job that this command runs in. */
export interface Allocation {
  /** The number that Slurm's commands take, which a task of an array has besides `job.id`. */
  jobId: string;
  job: Job;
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
    job: describeJob(jobId, env),
    nodes,
    ownNode: names.find((name) => name !== undefined && nodes.includes(name)),
    submitFolder: env['SLURM_SUBMIT_DIR'] ?? process.cwd(),
    submitHost: env['SLURM_SUBMIT_HOST'],
    isOneOfMany: Number(env['SLURM_STEP_NUM_TASKS']) > 1 && env['SLURM_PTY_PORT'] === undefined,
  };
}

function describeJob(jobId: string, env: NodeJS.ProcessEnv): Job {
  const named = (name: string): string | null =>
    truncate(env[`SLURM_JOB_${name}`] ?? '', limits.nameLength) || null;
  const [task, index] =
    /^\d+_(\d+)$/.exec(`${env['SLURM_ARRAY_JOB_ID']}_${env['SLURM_ARRAY_TASK_ID']}`) ?? [];
  return {
    scheduler: 'slurm',
    id: task ?? jobId,
    arrayIndex: index === undefined ? null : Number(index),
    name: named('NAME'),
    user: named('USER'),
    account: named('ACCOUNT'),
    partition: named('PARTITION'),
  };
}

/** Whether Slurm is ending the job, as after scancel or at its time limit. With no answer, it is taken not to be. */
export async function isBeingCancelled(allocation: Allocation | undefined): Promise<boolean> {
  const rows = allocation
    ? await queryJob(allocation.jobId, '%A|%T', [], SQUEUE_TIMEOUT_MS).catch(() => [])
    : [];
  return rows.some(
    ([id, state = '']) =>
      id === allocation?.jobId && /^(COMPLETING|CANCELLED|TIMEOUT|PREEMPTED|DEADLINE)$/.test(state),
  );
}

/** What this host goes by: in an allocation, what Slurm calls it. */
export const ownHost = (): string => findAllocation()?.ownNode ?? hostname();

export function isOwnHost(host: string): boolean {
  return [ownHost(), hostname(), 'localhost', '127.0.0.1'].includes(host);
}

/** Whether this host's site agent, or those of the allocation's nodes, will have the ranks that are started from here. */
export function isInSiteJob(): boolean {
  const rollOut = process.env['RANKWATCH'] === 'off' ? undefined : readRollOut(siteFolder());
  const allocation = findAllocation();
  if (!rollOut || process.env['RANKWATCH_SITE_DIR']) return rollOut !== undefined;
  // The shell of salloc is no task, and has not been through the prolog.
  return allocation !== undefined && isRolledOut(rollOut, allocation.jobId, allocation.job.partition);
}
