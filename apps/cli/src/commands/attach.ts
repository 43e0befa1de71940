import { readFileSync } from 'node:fs';
import { identify, inspectRanks, launchesOf, outputOf, readEnvironment } from '@rankwatch/agent';
import {
  codeRuleOf,
  RankwatchError,
  surveyLines,
  surveySteps,
  type CodeOptions,
  type Job,
} from '@rankwatch/core';
import { askHosts, INSPECT, type Answers } from '../attach/ask-hosts.ts';
import { keepRun } from '../attach/keep-run.ts';
import { inspectSlurmJob } from '../attach/slurm-job.ts';
import { locateHub } from '../hubs/discovery.ts';
import { findAllocation, isOwnHost, ownHost } from '../nodes/allocation.ts';
import { throughRsh } from '../nodes/starters.ts';
import { requireWritable } from '../output/files.ts';
import { inform, print, printJson, say } from '../output/say.ts';

export interface AttachOptions extends CodeOptions {
  job?: string;
  hosts?: string[];
  rsh?: string[];
  full?: boolean;
  json?: boolean;
  save?: string;
  hub?: string;
}

export async function attach(pid: number | undefined, options: AttachOptions): Promise<void> {
  const { job, hosts, rsh } = options;
  if ((pid === undefined) === (job === undefined))
    throw new RankwatchError('usage', 'give either a pid or --job');
  if (job !== undefined && (hosts || rsh))
    throw new RankwatchError('usage', "--job finds the job's nodes itself, and takes no --hosts or --rsh");
  if (rsh && !hosts) throw new RankwatchError('usage', '--rsh needs --hosts');
  if (options.save !== undefined) requireWritable('--save', options.save);
  // A hub that is named must have its token, and that is better said before the look than after.
  if (options.hub !== undefined) locateHub(options);
  const {
    ranks,
    problems,
    job: slurmJob,
  } = pid === undefined ? await inspectSlurmJob(job ?? '') : await inspectProcess(pid, options);
  if (ranks.length === 0) {
    const hint =
      pid === undefined
        ? 'it is running no MPI step'
        : 'give the pid of mpirun or of a rank, with --hosts for ranks on other hosts, or --job under Slurm';
    throw new RankwatchError(
      'not-found',
      `found no MPI rank of ${pid === undefined ? `job ${job}` : `pid ${pid}`}: ${problems.join(' ') || hint}`,
    );
  }
  const surveys = surveySteps(ranks, options.full, codeRuleOf(options));
  if (!options.json) print(...surveyLines(surveys, problems, pid !== undefined && !hosts));
  const run = await keepRun({ surveys, problems, job: slurmJob }, options);
  if (options.json) {
    const [largest] = surveys.toSorted((a, b) => b.ranks.length - a.ranks.length);
    const notes = [...problems, ...(largest?.notes ?? [])];
    const otherSteps = surveys.filter((survey) => survey !== largest);
    return printJson({ ...largest, notes, run, job: slurmJob ?? null, otherSteps });
  }
  const caution = surveys.some(({ oddRanks }) => oddRanks.length > 0) ? 'the odd ranks may be victims; ' : '';
  (caution ? say : inform)(
    `run ${run}: ${caution}under \`rankwatch watch\` the job would show who waits for whom`,
  );
}

async function inspectProcess(
  pid: number,
  { hosts = [], rsh }: AttachOptions,
): Promise<Answers & { job: Job | undefined }> {
  const root = identify(pid);
  if (!root) throw new RankwatchError('not-found', `there is no process ${pid}`);
  await requireRights(pid);
  const query = { launches: launchesOf(root), slurm: null };
  const remote = hosts
    .filter((host) => !isOwnHost(host))
    .map((host) => askHosts(throughRsh(host, INSPECT, rsh), query));
  const [own, ...answers] = await Promise.all([inspectRanks(query, ownHost()), ...remote]);
  return {
    ranks: [...own, ...answers.flatMap(({ ranks }) => ranks)],
    problems: answers.flatMap(({ problems }) => problems),
    job: findAllocation(readEnvironment(pid))?.job,
  };
}

async function requireRights(pid: number): Promise<void> {
  const uid = Number(/^Uid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  if ([0, uid].includes(process.getuid?.() ?? 0)) return;
  const owner = (
    await outputOf('id', ['-nu', String(uid)], { timeoutMs: 5000 }).catch(() => `uid ${uid}`)
  ).trim();
  throw new RankwatchError(
    'forbidden',
    `pid ${pid} belongs to ${owner}; looking at it needs ${owner}'s rights${uid === 0 ? '' : ", or root's"}`,
  );
}
