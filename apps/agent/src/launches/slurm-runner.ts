import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { formatCommand, formatHostlist, limits, RankwatchError, truncate } from '@rankwatch/core';
import { queryJob, runSlurm } from '../host/slurm.ts';
import type { LaunchOrder } from './launch-folder.ts';
import { directoryOf, type Runner } from './runner.ts';

/** A controller serves a whole site, so a job that stands still is asked after less and less often. */
const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;

const FINAL_STATE =
  /^(BOOT_FAIL|CANCELLED|COMPLETED|DEADLINE|FAILED|NODE_FAIL|OUT_OF_MEMORY|PREEMPTED|REVOKED|TIMEOUT)$/;

/** A handle is what sbatch prints: the job's id, and after a semicolon its cluster, where SBATCH_CLUSTERS has chosen one. */
function partsOf(handle: string): [jobId: string, clusterOption: string[]] {
  const [jobId = '', cluster] = handle.split(';');
  return [jobId, cluster === undefined ? [] : [`--clusters=${cluster}`]];
}

/** Each value is joined to its option, so that none can pass for another option. */
function sbatchOptions(order: LaunchOrder): string[] {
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

/** Submits a `watch` to Slurm. The script holds no word of the user's: those are in the order. */
export const slurmRunner: Runner = {
  folderOf: (order) => path.join(directoryOf(order), `.rankwatch-${order.meta.id}`),
  errorFileOf: (order, handle) => path.join(directoryOf(order), `rankwatch-${partsOf(handle)[0]}.out`),
  async start(order, words) {
    const script = path.join(slurmRunner.folderOf(order), 'job.sh');
    await writeFile(script, `#!/bin/sh\nexec ${formatCommand(words)}\n`);
    const answer = await runSlurm('sbatch', [...sbatchOptions(order), script]);
    const handle = /^\d+(;[\w.-]+)?$/m.exec(answer)?.[0];
    if (handle === undefined)
      throw new RankwatchError('unavailable', `sbatch gave no job id: ${truncate(answer, 200)}`);
    return handle;
  },
  async look(handle) {
    const [jobId, cluster] = partsOf(handle);
    // A failure says nothing of the job.
    const rows = await queryJob(jobId, '%T|%r', cluster).catch(() => undefined);
    const [state, reason = ''] = rows?.[0] ?? [];
    if (state === undefined) return rows && { isOver: true };
    const queue = { jobId, state, reason: reason === 'None' ? null : truncate(reason, limits.nameLength) };
    return { isOver: FINAL_STATE.test(state), queue };
  },
  lookEveryMs: (unchangedMs) => Math.min(Math.max(SHORTEST_PAUSE_MS, unchangedMs / 4), LONGEST_PAUSE_MS),
  async cancel(handle) {
    const [jobId, cluster] = partsOf(handle);
    await runSlurm('scancel', [...cluster, jobId]);
  },
};
