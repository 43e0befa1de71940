import path from 'node:path';
import {
  completeJob,
  formatHostlist,
  isLauncher,
  jobCommand,
  RankwatchError,
  type JobSpec,
} from '@rankwatch/core';
import type { Hosts } from '../agents/hosts.ts';
import type { StandingAgent } from '../agents/standing-agent.ts';
import { describeRun, recordLaunch, requireAgents, usualAgent, type LaunchContext } from './launching.ts';

/** Resolves to the run's id, once the job has been started or submitted. A job that is refused makes no run. */
export type JobLauncher = (request: unknown, person: string) => Promise<string>;

export function createJobLauncher(context: LaunchContext): JobLauncher {
  return async (request, person) => {
    const spec = completeJob(request);
    const agent = chooseAgent(context.hosts, spec);
    const job = { spec, host: agent.name };
    const meta = describeRun({
      name: spec.name ?? spec.benchmark?.benchmark ?? guessName(spec.command),
      command: spec.benchmark ? jobCommand(spec) : spec.command,
      directory: spec.directory ?? '',
      stallAfterMs: spec.stallAfterMs,
    });
    await recordLaunch(context, person, meta.id);
    const problem = await agent.ask({ type: 'submit', meta, job });
    if (problem !== null) throw new RankwatchError('usage', `${agent.name} cannot start this: ${problem}`);
    (await context.runs.open(meta, person)).planJob(job);
    agent.link({ type: 'follow', meta, job });
    return meta.id;
  };
}

function chooseAgent(hosts: Hosts, { slurm, benchmark, hosts: names }: JobSpec): StandingAgent {
  const isNamed = slurm === null && names.length > 0;
  const able = isNamed
    ? requireAgents(hosts, names, 'commands')
    : [...hosts.agents().values()].filter(({ offer }) => slurm === null || offer.hasSlurm);
  const willing = able.filter(({ offer }) => benchmark !== null || offer.allowsCommands);
  const agent = isNamed ? (willing.length === able.length ? willing[0] : undefined) : usualAgent(willing);
  if (agent) return agent;
  if (able.length === 0)
    throw new RankwatchError(
      'unavailable',
      slurm ? 'no connected agent has sbatch on its PATH' : 'no agent is connected',
    );
  const unwilling = formatHostlist(able.filter((each) => !willing.includes(each)).map(({ name }) => name));
  throw new RankwatchError(
    'forbidden',
    `the agent on ${unwilling} runs only the built-in benchmarks; start it with --allow-commands`,
  );
}

/** The files are on another host, so the first path after the launchers has to do. */
function guessName(command: string[]): string {
  const program = command.find(
    (word) => /^[.\w/-]*\/[\w.-]+$/.test(word) && !isLauncher(path.basename(word)),
  );
  return path.basename(program ?? command[0] ?? '');
}
