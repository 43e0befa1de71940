import { createAgent, dialHub, standBy } from '@rankwatch/agent';
import { RankwatchError } from '@rankwatch/core';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { absoluteCommand, nativeFolder, version } from '../runtime/installation.ts';
import { keepHeapSmall } from '../runtime/memory.ts';
import { createLogger } from '../runtime/logger.ts';
import { untilInterrupted } from '../runtime/signals.ts';

export interface AgentOptions extends HubChoice {
  name?: string;
  allowCommands?: boolean;
}

/** Joins this host to a fleet, until a signal ends it or the hub refuses it. */
export async function agent(options: AgentOptions): Promise<void> {
  keepHeapSmall('agent');
  const address = locateHub(options);
  if (!address) throw new RankwatchError('usage', 'no hub runs on this host; give --hub');
  // Nothing that the agent starts may have its token.
  delete process.env['RANKWATCH_TOKEN'];
  const log = createLogger(true);
  let isAway = false;
  const own = createAgent({ version, nativeFolder, host: options.name, isStanding: true });
  let stop: (refusal?: string) => void;
  const stopped = new Promise<string | void>((resolve) => (stop = resolve));
  const service = standBy(own, {
    onRefused: (reason, run) =>
      run === undefined ? stop(reason) : log.warn({ run }, `the hub refused run ${run}: ${reason}`),
    launches: { rankwatch: absoluteCommand, allowsCommands: options.allowCommands ?? false },
    fleet: { onProblem: (run, problem) => log.warn({ run }, `run ${run}: ${problem}`) },
  });
  const disconnect = dialHub({
    locate: () => address,
    endpoint: service.uplink.endpoint,
    onConnected({ url }) {
      isAway = false;
      log.info({ url }, `the agent of ${own.host} is connected to ${url}`);
    },
    onProblem({ url }, { text, isRefusal }) {
      if (isRefusal) stop(text);
      else if (!isAway) log.warn({ url }, `cannot reach the hub at ${url} (${text}), and will keep trying`);
      isAway = true;
    },
  });

  const refusal = await Promise.race([stopped, untilInterrupted()]);
  await service.endBenchmarks();
  disconnect();
  service.close();
  own.close();
  if (refusal !== undefined)
    throw new RankwatchError('unavailable', `the hub refused this agent: ${refusal}`);
}
