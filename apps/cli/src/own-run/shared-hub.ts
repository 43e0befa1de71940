import { setTimeout as pause } from 'node:timers/promises';
import { dialHub, type Agent, type HubAddress, type WatchedRun } from '@rankwatch/agent';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { sayOnChange } from '../output/say.ts';

/** The longest that a hub can hold up the end of `watch`. It never holds up the job. */
const DELIVERY_TIMEOUT_MS = 2000;
const LOOK_EVERY_MS = 10;

/** The hub that the run is shown on, if there is one. Its absence costs the run nothing but an audience. */
export interface SharedHub {
  readonly isConnected: boolean;
  /** Resolves to whether the hub has stored the whole run. */
  close(): Promise<boolean>;
}

export function joinSharedHub(agent: Agent, run: WatchedRun, choice: HubChoice): SharedHub {
  let hasFailed = false;
  const tell = sayOnChange();

  const uplink = agent.addUplink({
    diagnosedBy: 'sender',
    onRefused(reason) {
      hasFailed = true;
      tell(`the hub refused this run, which goes on without it: ${reason}`);
      hangUp();
    },
  });
  const hangUp = dialHub({
    locate: () => tryLocate(choice),
    endpoint: uplink.endpoint,
    onConnected({ url }) {
      hasFailed = false;
      // No token here: a batch job's stderr is often readable by others.
      tell(`dashboard: ${url}/runs/${run.feed.meta.id}`);
    },
    onProblem({ url }, problem) {
      if (!hasFailed) tell(`cannot reach the hub at ${url} (${problem}); the job goes on, still watched`);
      hasFailed = true;
    },
  });

  return {
    get isConnected() {
      return uplink.isConnected;
    },
    async close() {
      const deadline = performance.now() + DELIVERY_TIMEOUT_MS;
      const isHopeful = (): boolean =>
        !hasFailed && performance.now() < deadline && (uplink.isConnected || tryLocate(choice) !== undefined);
      while (!uplink.hasDelivered(run.feed) && isHopeful()) await pause(LOOK_EVERY_MS);
      hangUp();
      return uplink.hasDelivered(run.feed);
    },
  };
}

/** The choice was checked before the job started. If it fails now, the local hub that gave the token has gone. */
function tryLocate(choice: HubChoice): HubAddress | undefined {
  try {
    return locateHub(choice);
  } catch {
    return undefined;
  }
}
