import { hostname } from 'node:os';
import { createAgent, dialHub } from '@rankwatch/agent';
import { RankwatchError } from '@rankwatch/core';
import { untilInterrupted } from '../hubs/dashboard.ts';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { nativeFolder, version } from '../installation.ts';
import { sayOnChange } from '../output/say.ts';

/** Lets a hub launch benchmarks on this host, until a signal ends it or the hub refuses it. */
export async function agent(choice: HubChoice): Promise<void> {
  const address = locateHub(choice);
  if (!address) throw new RankwatchError('usage', 'no hub runs on this host; give --hub');
  const tell = sayOnChange();
  const own = createAgent({ version, nativeFolder });
  let hangUp: (() => void) | undefined;
  const refusal = await new Promise<string | void>((resolve) => {
    void untilInterrupted().then(resolve);
    hangUp = dialHub({
      locate: () => address,
      endpoint: own.addBenchUplink(resolve).endpoint,
      onConnected: ({ url }) => tell(`the agent of ${hostname()} is connected to ${url}`),
      onProblem: ({ url }, problem) =>
        tell(`cannot reach the hub at ${url} (${problem}), and will keep trying`),
    });
  });
  await own.endBenchmarks('signal');
  hangUp?.();
  own.close();
  if (refusal !== undefined)
    throw new RankwatchError('unavailable', `the hub refused this agent: ${refusal}`);
}
