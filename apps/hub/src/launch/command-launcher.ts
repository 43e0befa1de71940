import path from 'node:path';
import { describeNewRun, type AgentSession } from '@rankwatch/coordinator';
import {
  applyEvent,
  completeLaunch,
  createRunState,
  formatHostlist,
  isLauncher,
  LAUNCH_PLAN,
  launchCommand,
  needsCommands,
  RankwatchError,
  type LaunchSpec,
} from '@rankwatch/core';
import type { Hosts } from '../agents/hosts.ts';
import { recordLaunch, requireAgents, usualAgent, type LaunchContext } from './launching.ts';

const CHECK_TIMEOUT_MS = 10_000;

/**
 * Resolves to the run's id, once its `watch` has been started or submitted, or its agent has left that unknown. What is
 * refused has started nothing, and makes no run.
 */
export type CommandLauncher = (request: unknown, person: string) => Promise<string>;

export function createCommandLauncher(context: LaunchContext): CommandLauncher {
  return async (request, person) => {
    const spec = completeLaunch(request);
    const agent = chooseAgent(context.hosts, spec);
    const plan = { spec, host: agent.host };
    const meta = describeNewRun({
      name: spec.name ?? spec.benchmark?.benchmark ?? guessName(spec.command),
      command: spec.benchmark ? launchCommand(spec) : spec.command,
      directory: spec.directory ?? '',
      stallAfterMs: spec.stallAfterMs,
      codeRule: spec.codeRule,
    });
    const refused = (reason: string): RankwatchError =>
      new RankwatchError('usage', `${agent.host} cannot start this: ${reason}`);

    const checked = await agent.ask(
      { type: 'check', order: 'check', meta, kind: 'command', plan },
      CHECK_TIMEOUT_MS,
    );
    if (checked?.refusal !== null) throw refused(checked?.refusal.reason ?? 'its agent does not answer');
    await recordLaunch(context, person, meta.id);
    const run = createRunState(meta, person, true);
    applyEvent(run, {
      type: 'attachment',
      attachment: { id: LAUNCH_PLAN, kind: LAUNCH_PLAN, host: null, value: plan },
    });
    const [answer] = await context.orders.launch(run, [agent], person);
    if (!answer?.refusal) return meta.id;
    await context.runs.remove(meta.id);
    throw refused(answer.refusal.reason);
  };
}

function chooseAgent(hosts: Hosts, { slurm, benchmark, hosts: names }: LaunchSpec): AgentSession {
  const isNamed = slurm === null && names.length > 0;
  const able = isNamed
    ? requireAgents(hosts, names, 'commands')
    : [...hosts.agents().values()].filter(({ offer }) => slurm === null || offer?.hasSlurm);
  const willing = able.filter(
    ({ offer }) => (benchmark !== null && !needsCommands(benchmark)) || offer?.allowsCommands,
  );
  const agent = isNamed ? (willing.length === able.length ? willing[0] : undefined) : usualAgent(willing);
  if (agent) return agent;
  if (able.length === 0)
    throw new RankwatchError(
      'unavailable',
      slurm ? 'no connected agent has sbatch on its PATH' : 'no agent is connected',
    );
  const unwilling = formatHostlist(able.filter((each) => !willing.includes(each)).map(({ host }) => host));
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
