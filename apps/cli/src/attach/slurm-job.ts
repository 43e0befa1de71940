import { queryJob } from '@rankwatch/agent';
import { limits, parseHostlist, RankwatchError, truncate, type Job } from '@rankwatch/core';
import { throughSlurm } from '../nodes/starters.ts';
import { askHosts, INSPECT, type Answers } from './ask-hosts.ts';

const SQUEUE_TIMEOUT_MS = 30_000;

/** Looks at a Slurm job's ranks from a step of its own on each node, which only its owner may start. Root acts as the owner. */
export async function inspectSlurmJob(jobAndStep: string): Promise<Answers & { job: Job }> {
  const [id = '', step = null] = jobAndStep.split('.');
  const rows = await queryJob(id, '%A|%i|%K|%U|%G|%u|%T|%N|%a|%P|%j', [], SQUEUE_TIMEOUT_MS);
  const [
    jobId,
    shownId = id,
    index = '',
    uid,
    gid,
    owner = '',
    state,
    nodes = '',
    account = null,
    partition = null,
    ...name
  ] = rows.find(([own]) => own === id) ?? rows[0] ?? [];
  if (jobId === undefined) throw new RankwatchError('not-found', `Slurm knows no job ${id}`);
  const isOwn = Number(uid) === process.getuid?.();
  if (!isOwn && process.getuid?.() !== 0)
    throw new RankwatchError(
      'forbidden',
      `job ${id} belongs to ${owner}; looking at it needs ${owner}'s rights, or root's`,
    );
  if (state !== 'RUNNING')
    throw new RankwatchError(
      'unavailable',
      `job ${id} is ${state}, and only a running job has ranks to look at`,
    );
  // Root's environment is not for the owner's processes to read.
  const { PATH, SLURM_CONF, SLURM_CONF_SERVER } = process.env;
  const base = isOwn ? process.env : { PATH, SLURM_CONF, SLURM_CONF_SERVER, USER: owner, LOGNAME: owner };
  const starter = throughSlurm(parseHostlist(nodes), INSPECT, { ...base, SLURM_JOB_ID: jobId });
  const query = { launches: [], slurm: { job: jobId, step } };
  const job = {
    scheduler: 'slurm',
    id: shownId,
    arrayIndex: /^\d+$/.test(index) ? Number(index) : null,
    name: truncate(name.join('|'), limits.nameLength),
    user: owner,
    account: account === '(null)' ? null : account,
    partition,
  };
  return {
    ...(await askHosts(starter, query, isOwn ? undefined : { uid: Number(uid), gid: Number(gid) })),
    job,
  };
}
