import { dialHub, waitUntil, type Agent, type HubAddress, type Relay } from '@rankwatch/agent';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { sayOnChange } from '../output/say.ts';
import type { Audience } from './audience.ts';
import type { OwnHub } from './own-hub.ts';

/** The longest that a hub can hold up the end of `watch`. It never holds up the job. */
const DELIVERY_TIMEOUT_MS = 2000;

/** Shows the run on the hub that is named, or on the one that runs here, now or later. */
export function joinSharedHub(agent: Agent, own: OwnHub, relay: Relay, choice: HubChoice): Audience {
  const { id } = relay.feed.meta;
  let hasFailed = false;
  const tell = sayOnChange();

  const uplink = agent.addUplink({
    onRefused(reason) {
      hasFailed = true;
      tell(`the hub refused this run, which goes on without it: ${reason}`);
      hangUp();
    },
  });
  uplink.add(relay);
  const hangUp = dialHub({
    locate: () => tryLocate(choice),
    endpoint: uplink.endpoint,
    onConnected({ url }) {
      hasFailed = false;
      // No token here: a batch job's stderr is often readable by others.
      tell(`dashboard: ${url}/runs/${id}`);
    },
    onProblem({ url }, { text }) {
      if (!hasFailed) tell(`cannot reach the hub at ${url} (${text}); the job goes on, still watched`);
      hasFailed = true;
      own.obeyViewers({ type: 'focus', run: id, ranks: [] });
    },
  });

  return {
    get isConnected() {
      return uplink.isConnected;
    },
    flush: () => uplink.flush(),
    async close() {
      uplink.flush();
      const isHopeless = (): boolean => hasFailed || (!uplink.isConnected && tryLocate(choice) === undefined);
      await waitUntil(() => uplink.hasDelivered(relay.feed) || isHopeless(), DELIVERY_TIMEOUT_MS);
      hangUp();
      return uplink.hasDelivered(relay.feed);
    },
  };
}

/** It fails for lack of a token: either the user has been warned of that, or the local hub that gave one has gone. */
function tryLocate(choice: HubChoice): HubAddress | undefined {
  try {
    return locateHub(choice);
  } catch {
    return undefined;
  }
}
