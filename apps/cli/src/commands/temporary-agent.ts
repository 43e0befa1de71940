import { hostname } from 'node:os';
import {
  createAgent,
  dialCoordinator,
  folderTagOf,
  secretOfHost,
  standBy,
  joinRun,
  type Agent,
} from '@rankwatch/agent';
import { parseAs, RankwatchError, type JoinKey } from '@rankwatch/core';
import { nativeFolder, version } from '../runtime/installation.ts';
import { keepHeapSmall } from '../runtime/memory.ts';
import { SETUP_VARIABLE, agentSetupSchema, type AgentSetup } from '../nodes/agent-setup.ts';
import { say } from '../output/say.ts';
import { untilInterrupted } from '../runtime/signals.ts';

/** Be the agent of one run on this host, until that run lets it go or its `watch` or `bench` has gone. */
export async function temporaryAgent(): Promise<void> {
  keepHeapSmall('agent');
  const setup = parseAs(
    agentSetupSchema,
    JSON.parse(process.env[SETUP_VARIABLE] || 'null'),
    "the agent's setup",
  );
  if (setup.version !== version)
    throw new RankwatchError(
      'unavailable',
      `${hostname()} has rankwatch ${version}, and the run ${setup.version}; upgrade the older`,
    );
  delete process.env[SETUP_VARIABLE];
  if (setup.segmentFolder !== null) process.env['RANKWATCH_DIR'] = setup.segmentFolder;
  const dismissed = Promise.race([
    untilInterrupted(),
    new Promise((resolve) => process.stdin.on('close', resolve).on('end', resolve).resume()),
  ]);
  const agent = createAgent({
    version,
    nativeFolder,
    host: setup.host ?? process.env['SLURMD_NODENAME'],
    isStanding: true,
  });
  const { meta } = setup;
  const key = { ...setup.key, secret: secretOfHost(setup.key.secret, agent.host) };

  // One address that fails is no news, while there are others to try.
  const failures: string[] = [];
  function onProblem(problem: string): void {
    const count = failures.push(problem);
    if (count === key.addresses.length || problem.startsWith('was refused'))
      say(`${agent.host} ${count === key.addresses.length ? failures[0] : problem}`);
  }

  if (meta === null) {
    await serveBenchmark(agent, key, setup.caller, onProblem, dismissed);
  } else {
    const joined = joinRun(agent, { meta, tag: folderTagOf(setup.key.secret), key }, onProblem);
    if (joined) await Promise.race([joined.ended, dismissed.then(() => joined.leave())]);
  }
  agent.close();
  process.stdin.destroy();
}

async function serveBenchmark(
  agent: Agent,
  key: JoinKey,
  caller: AgentSetup['caller'] = { settings: {} },
  onProblem: (problem: string) => void,
  dismissed: Promise<unknown>,
): Promise<void> {
  const service = standBy(agent, { caller, onRefused: (reason) => onProblem(`was refused: ${reason}`) });
  const disconnect = dialCoordinator(key, agent.host, service.uplink.endpoint, onProblem);
  await dismissed;
  await service.endBenchmarks();
  disconnect();
  service.close();
}
