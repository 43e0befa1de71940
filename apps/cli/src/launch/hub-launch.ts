/** A run that a hub has launched for this command. */
import { setImmediate as nextTurn, setTimeout as pause } from 'node:timers/promises';
import { createAgent, standBy, waitUntil, type HubAddress } from '@rankwatch/agent';
import { connectInProcess, formatDuration, type Queue, type RunView } from '@rankwatch/core';
import { absoluteCommand, nativeFolder, version } from '../runtime/installation.ts';
import { inform, say } from '../output/say.ts';
import { RunFiles } from '../own-run/run-files.ts';
import { connectTo, isUnreachable, type HubClient } from '../hubs/client.ts';
import { localPrincipal } from '../runtime/local-user.ts';

/** Hosts may take this long to build the benchmarks with their mpicc. */
const LAUNCH_TIMEOUT_MS = 150_000;
/** Long enough for a hub or an agent to be restarted. */
const HUB_TIMEOUT_MS = 120_000;
const RETRY_EVERY_MS = 500;
const TIDY_TIMEOUT_MS = 2000;

export interface LaunchedRun {
  id: string;
  /** The run, and then what `more` asks for: in this order, a run that has ended comes with all of its results. */
  look<More>(more: (hub: HubClient, run: RunView) => Promise<More>): Promise<[RunView, More]>;
  stop(): Promise<void>;
  close(): Promise<void>;
}

/** With no hub, one that lasts as long as this command stands in, with an agent on this host. */
export async function launchOnHub(
  named: HubAddress | undefined,
  launch: (hub: HubClient) => Promise<{ id: string }>,
): Promise<LaunchedRun> {
  const { address, close } = named
    ? { address: named, close: () => Promise.resolve() }
    : await startStandIn();
  const { id } = await connectTo(
    address,
    LAUNCH_TIMEOUT_MS,
  )(launch).catch(async (error: unknown) => {
    await close(undefined);
    throw error;
  });
  const call = connectTo(address);
  if (named) inform(`dashboard: ${named.dashboard ?? named.url}/runs/${id}`);
  const tellQueue = createQueueTeller();
  let isStopping = false;

  return {
    id,
    async look(more) {
      const deadline = performance.now() + HUB_TIMEOUT_MS;
      for (let hasTold = false; ; hasTold = true) {
        const mayWait = performance.now() < deadline && !isStopping;
        const seen = await call(async (hub) => {
          const run = await hub.runs.get.query({ id });
          return run.status === 'lost' && mayWait
            ? undefined
            : ([run, await more(hub, run)] satisfies [RunView, unknown]);
        }).catch((error: unknown) => {
          if (!isUnreachable(error) || !mayWait) throw error;
        });
        tellQueue(seen?.[0].slurm);
        if (seen) return seen;
        if (!hasTold)
          say(
            `no news of run ${id}, which may well go on; waiting up to ${formatDuration(HUB_TIMEOUT_MS)} for its hub and agents`,
          );
        await pause(RETRY_EVERY_MS);
      }
    },
    stop() {
      isStopping = true;
      return call((hub) => hub.runs.stop.mutate({ id }));
    },
    close: () => close(id),
  };
}

function createQueueTeller(): (queue: Queue | null | undefined) => void {
  let told = '';
  return (queue) => {
    const line = queue
      ? `Slurm job ${queue.jobId}: ${queue.state}${queue.reason ? ` (${queue.reason})` : ''}`
      : told;
    if (line !== told) inform(line);
    told = line;
  };
}

async function startStandIn(): Promise<{
  address: HubAddress;
  close: (id: string | undefined) => Promise<void>;
}> {
  const { startTemporaryHub } = await import('../hubs/temporary-hub.ts');
  const { hub, server, close } = await startTemporaryHub();
  const agent = createAgent({ version, nativeFolder });
  const service = standBy(agent, {
    onRefused: (reason) => say(reason),
    launches: { rankwatch: absoluteCommand, allowsCommands: true },
  });
  connectInProcess(service.uplink.endpoint, hub.agentEndpoint(localPrincipal('operator')));
  await nextTurn();
  return {
    address: { url: server.url, token: await hub.store.tokens.create(localPrincipal('operator')) },
    async close(id) {
      const run = id === undefined ? undefined : await hub.runs.find(id);
      if (run) new RunFiles(run, {}).update(false);
      // The agent removes a launch's folder only once it has heard that the hub stored the end.
      if (run?.end) await waitUntil(() => service.uplink.runs.size === 0, TIDY_TIMEOUT_MS);
      service.close();
      agent.close();
      await close();
    },
  };
}
