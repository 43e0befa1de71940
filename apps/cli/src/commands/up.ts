import { formatCommand } from '@rankwatch/core';
import { openInBrowser } from '../hubs/dashboard.ts';
import { startLocalAgent } from '../hubs/local-agent.ts';
import { startStandingHub, type HubOptions } from '../hubs/standing-hub.ts';
import { canRunRanks, ownCommand } from '../runtime/installation.ts';
import { print } from '../output/say.ts';
import { untilInterrupted } from '../runtime/signals.ts';

export interface UpOptions extends HubOptions {
  open: boolean;
}

export async function up(options: UpOptions): Promise<void> {
  const interrupted = untilInterrupted();
  const standing = await startStandingHub(options, 'up');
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
