import { dialHub, waitUntil, type Agent, type HubAddress } from '@rankwatch/agent';
import { locateHub, type HubChoice } from '../hubs/discovery.ts';
import { isInSiteJob } from '../nodes/allocation.ts';
import { inform, sayOnChange } from '../output/say.ts';
import type { LogSink, OwnRun } from './own-run.ts';

/** The longest that a hub can hold up the end of `watch`. It never holds up the job. */
const DELIVERY_TIMEOUT_MS = 2000;

/** Sends the run's log to the hub that is named, or to the one that runs here, now or later. */
export function mirrorToHub(
  agent: Agent,
  own: OwnRun,
  choice: HubChoice & { withSource?: boolean | undefined },
): LogSink {
  const { id } = own.run.meta;
  let hasFailed = false;
  const tell = sayOnChange();

  const uplink = agent.addUplink({
    onRefused(reason, _run, code) {
      hasFailed = true;
      tell(code === 'busy' ? reason : `the hub refused this run, which goes on without it: ${reason}`);
      disconnect();
    },
  });
  // With no token given, it can only be a hub whose token this user may read from its data folder.
  const isOwnHub = choice.tokenFile === undefined && !process.env['RANKWATCH_TOKEN'];
  const log = Object.assign(
    own.logFor((message) => uplink.send(message), !isOwnHub && !choice.withSource),
    { opening: { isInSiteJob: isInSiteJob() } },
  );
  uplink.add(log);
  const disconnect = dialHub({
    locate: () => tryLocate(choice),
    endpoint: uplink.endpoint,
    onConnected({ url, dashboard = url }) {
      hasFailed = false;
      // No token here: a batch job's stderr is often readable by others.
      tell(`dashboard: ${dashboard}${log.opening.isInSiteJob ? '' : `/runs/${id}`}`, inform);
    },
    onProblem({ url }, { text }) {
      if (!hasFailed) tell(`cannot reach the hub at ${url} (${text}); the job goes on, still watched`);
      hasFailed = true;
    },
  });

  return {
    get isConnected() {
      return uplink.isConnected;
    },
    flush: () => uplink.flush(),
    async close() {
      const isUnreachable = (): boolean =>
        hasFailed || (!uplink.isConnected && tryLocate(choice) === undefined);
      await waitUntil(() => uplink.confirm(log) !== undefined || isUnreachable(), DELIVERY_TIMEOUT_MS);
      disconnect();
      return uplink.confirm(log) === 'stored';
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
