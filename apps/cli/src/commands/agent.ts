import { createAgent, dialHub, standBy } from '@rankwatch/agent';
import { RankwatchError } from '@rankwatch/core';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { absoluteCommand, nativeFolder, version } from '../installation.ts';
import { keepHeapSmall } from '../memory.ts';
import { say, sayOnChange } from '../output/say.ts';
import { untilInterrupted } from '../signals.ts';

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
  const tell = sayOnChange();
  const own = createAgent({ version, nativeFolder, host: options.name, isStanding: true });
  let stop: (refusal?: string) => void;
  const stopped = new Promise<string | void>((resolve) => (stop = resolve));
  const service = standBy(own, {
    onRefused: (reason) => stop(reason),
    jobs: { rankwatch: absoluteCommand, allowsCommands: options.allowCommands ?? false },
    fleet: { log: say },
  });
  const hangUp = dialHub({
    locate: () => address,
    endpoint: service.uplink.endpoint,
    onConnected: ({ url }) => tell(`the agent of ${own.host} is connected to ${url}`),
    onProblem: ({ url }, { text, isRefusal }) =>
      isRefusal ? stop(text) : tell(`cannot reach the hub at ${url} (${text}), and will keep trying`),
  });

  const refusal = await Promise.race([stopped, untilInterrupted()]);
  await service.endBenchmarks('signal');
  hangUp();
  service.close();
  own.close();
  if (refusal !== undefined)
    throw new RankwatchError('unavailable', `the hub refused this agent: ${refusal}`);
}
