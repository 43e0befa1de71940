import { createAgent, standBy } from '@rankwatch/agent';
import { connectInProcess, formatCommand } from '@rankwatch/core';
import { openInBrowser } from '../hubs/dashboard.ts';
import { localPrincipal } from '../hubs/local-user.ts';
import { startStandingHub, type HubOptions } from '../hubs/standing-hub.ts';
import { absoluteCommand, nativeFolder, ownCommand, version } from '../installation.ts';
import { print, say } from '../output/say.ts';
import { untilInterrupted } from '../signals.ts';

export interface UpOptions extends HubOptions {
  open: boolean;
}

export async function up(options: UpOptions): Promise<void> {
  const interrupted = untilInterrupted();
  const standing = await startStandingHub(options);
  const agent = createAgent({ version, nativeFolder, isStanding: true });
  const service = standBy(agent, {
    onRefused: say,
    jobs: { rankwatch: absoluteCommand, allowsCommands: true },
    fleet: { log: say },
  });
  connectInProcess(service.uplink.endpoint, standing.hub.agentEndpoint(localPrincipal('operator')));

  const link = `${standing.url}/#token=${standing.token}`;
  print(
    `rankwatch is up, with its data in ${standing.folder}`,
    '',
    `  Dashboard:    ${link}`,
    `  Watch a job:  ${formatCommand(ownCommand())} watch -- mpirun -np 4 ./app`,
    '',
  );
  if (options.open) openInBrowser(link);

  await interrupted;
  await service.endBenchmarks('signal');
  service.close();
  agent.close();
  await standing.close();
}
