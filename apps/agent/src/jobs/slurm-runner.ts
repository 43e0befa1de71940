import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { formatCommand, formatHostlist, limits, messageOf, RankwatchError, truncate } from '@rankwatch/core';
import { isOnPath, outputOf } from '../host/tools.ts';
import type { JobOrder } from './job-folder.ts';
import { directoryOf, jobEnvironment, type Runner } from './runner.ts';

/** A controller serves a whole site, so a job that stands still is asked after less and less often. */
const SHORTEST_PATIENCE_MS = 1000;
const LONGEST_PATIENCE_MS = 30_000;

const FINAL_STATE =
  /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|TIMEOUT)$/;

export const hasSlurm = (): boolean => isOnPath('sbatch');

/** A user's own defaults for squeue and scancel could hide the job, and two of sbatch's would repeat it or wait for its end. */
function slurm(program: string, words: string[]): Promise<string> {
  const settings = Object.entries(jobEnvironment()).filter(
    ([name]) => !/^(SQUEUE_|SCANCEL_|SBATCH_(ARRAY_INX|WAIT)$)/.test(name),
  );
  return outputOf(program, words, {
    timeoutMs: 60_000,
    remedy: 'this host has no Slurm',
    env: Object.fromEntries(settings),
  });
}

/** Each value is joined to its option, so that none can pass for another option. */
function sbatchOptions(order: JobOrder): string[] {
  const { slurm: options, hosts, benchmark } = order.spec;
  const valued = {
    'job-name': order.meta.name,
    chdir: directoryOf(order),
    output: 'rankwatch-%j.out',
    partition: options?.partition,
    account: options?.account,
    constraint: options?.constraint,
    reservation: options?.reservation,
    qos: options?.qos,
    nodes: options?.nodes,
    ntasks: benchmark?.np ?? options?.tasks,
    time: options?.timeLimitMinutes,
    nodelist: formatHostlist(hosts),
  };
  return [
    '--parsable',
    // A second start would pass for the same run.
    '--no-requeue',
    ...((options?.exclusive ?? (benchmark && !benchmark.shareHosts)) ? ['--exclusive'] : []),
    ...Object.entries(valued).flatMap(([name, value]) => (value ? [`--${name}=${value}`] : [])),
  ];
}

/** Submits a job's `watch` to Slurm. The script holds no word of the user's: those are in the job's order. */
export const slurmRunner: Runner = {
  folderOf: (order) => path.join(directoryOf(order), `.rankwatch-${order.meta.id}`),
  logOf: (order, jobId) => path.join(directoryOf(order), `rankwatch-${jobId}.out`),
  async start(order, words) {
    const script = path.join(slurmRunner.folderOf(order), 'job.sh');
    await writeFile(script, `#!/bin/sh\nexec ${formatCommand(words)}\n`);
    const answer = await slurm('sbatch', [...sbatchOptions(order), script]);
    const jobId = /^(\d+)(;.*)?$/m.exec(answer)?.[1];
    if (jobId === undefined)
      throw new RankwatchError('unavailable', `sbatch gave no job id: ${truncate(answer, 200)}`);
    return jobId;
  },
  async look(jobId) {
    try {
      const line = await slurm('squeue', ['--noheader', '--states=all', `--jobs=${jobId}`, '--format=%T %r']);
      const [, state, reason = ''] = /^(\S+) (.*)$/m.exec(line) ?? [];
      if (state === undefined) return { isOver: true };
      const queue = { jobId, state, reason: reason === 'None' ? null : truncate(reason, limits.nameLength) };
      return { isOver: FINAL_STATE.test(state), queue };
    } catch (error) {
      // The controller forgets a job some minutes after its end. Any other failure says nothing of the job.
      return messageOf(error).includes('Invalid job id') ? { isOver: true } : undefined;
    }
  },
  patienceMs: (unchangedMs) => Math.min(Math.max(SHORTEST_PATIENCE_MS, unchangedMs / 4), LONGEST_PATIENCE_MS),
  cancel: async (jobId) => void (await slurm('scancel', [jobId])),
};
