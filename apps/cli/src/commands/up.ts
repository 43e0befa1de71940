import { createAgent, standBy } from '@rankwatch/agent';
import { connectInProcess, formatCommand } from '@rankwatch/core';
import type { Hub } from '@rankwatch/hub';
import { openInBrowser } from '../hubs/dashboard.ts';
import { localPrincipal } from '../hubs/local-user.ts';
import { startStandingHub, type HubOptions } from '../hubs/standing-hub.ts';
import { absoluteCommand, canRunRanks, nativeFolder, ownCommand, version } from '../installation.ts';
import { print, say } from '../output/say.ts';
import { untilInterrupted } from '../signals.ts';

export interface UpOptions extends HubOptions {
  open: boolean;
}

export async function up(options: UpOptions): Promise<void> {
  const interrupted = untilInterrupted();
  const standing = await startStandingHub(options);
  const stopAgent = canRunRanks ? startLocalAgent(standing.hub) : undefined;

  const link = `${standing.url}/#token=${standing.token}`;
  print(
    `rankwatch is up, with its data in ${standing.folder}`,
    '',
    `  Dashboard:    ${link}`,
    stopAgent
      ? `  Watch a job:  ${formatCommand(ownCommand())} watch -- mpirun -np 4 ./app`
      : '  This host runs no ranks, which takes Linux and the built probe. Recordings open, and agents can connect.',
    '',
  );
  if (options.open) openInBrowser(link);

  await interrupted;
  await stopAgent?.();
  await standing.close();
}

/** Returns a function that stops it. */
function startLocalAgent(hub: Hub): () => Promise<void> {
  const agent = createAgent({ version, nativeFolder, isStanding: true });
  const service = standBy(agent, {
    onRefused: say,
    jobs: { rankwatch: absoluteCommand, allowsCommands: true },
    fleet: { log: say },
  });
  connectInProcess(service.uplink.endpoint, hub.agentEndpoint(localPrincipal('operator')));
  return async () => {
    await service.endBenchmarks('signal');
    service.close();
    agent.close();
  };
}
