import { queryJob } from '@rankwatch/agent';
import { parseHostlist, RankwatchError } from '@rankwatch/core';
import { throughSlurm } from '../nodes/starters.ts';
import { askHosts, INSPECT, type Answers } from './ask-hosts.ts';

const SQUEUE_TIMEOUT_MS = 30_000;

/** Looks at a Slurm job's ranks from a step of its own on each node, which only its owner may start. Root acts as the owner. */
export async function inspectSlurmJob(id: string): Promise<Answers> {
  const { jobId, uid, gid, owner, state, nodes } = await lookUp(id);
  const isOwn = uid === process.getuid?.();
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
  return await askHosts(
    starter,
    { jobs: [], launcherIds: [], slurmJob: jobId },
    isOwn ? undefined : { uid, gid },
  );
}

async function lookUp(
  id: string,
): Promise<{ jobId: string; uid: number; gid: number; owner: string; state: string; nodes: string }> {
  const rows = await queryJob(id, '%A|%U|%G|%u|%T|%N', [], SQUEUE_TIMEOUT_MS);
  const [jobId, uid, gid, owner = '', state = '', nodes = ''] =
    rows.find(([own]) => own === id) ?? rows[0] ?? [];
  if (jobId === undefined) throw new RankwatchError('not-found', `Slurm knows no job ${id}`);
  return { jobId, uid: Number(uid), gid: Number(gid), owner, state, nodes };
}
