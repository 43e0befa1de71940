import { createAgent } from '@rankwatch/agent';
import { connectInProcess, formatCommand } from '@rankwatch/core';
import { createHub } from '@rankwatch/hub';
import { openInBrowser, serveDashboard, untilInterrupted } from '../hubs/dashboard.ts';
import { announceHub } from '../hubs/discovery.ts';
import { dataFolder, localPrincipal } from '../hubs/local-user.ts';
import { operatorToken } from '../hubs/operator-token.ts';
import { nativeFolder, ownCommand, version } from '../installation.ts';
import { print, say } from '../output/say.ts';

export interface UpOptions {
  port?: number;
  dataDir?: string;
  open: boolean;
}

export async function up(options: UpOptions): Promise<void> {
  const interrupted = untilInterrupted();
  const folder = dataFolder(options.dataDir);
  const hub = createHub({ dataFolder: folder, log: say });
  const agent = createAgent({ version, nativeFolder });
  try {
    const uplink = agent.addBenchUplink(say);
    connectInProcess(uplink.endpoint, hub.agentEndpoint(localPrincipal('operator')));
    const token = operatorToken(hub, folder);
    const server = await serveDashboard(hub, options.port);
    const takeDown = announceHub(folder, { url: server.url, token });

    const link = `${server.url}/#token=${token}`;
    print(
      `rankwatch is up, with its data in ${folder}`,
      '',
      `  Dashboard:    ${link}`,
      `  Watch a job:  ${formatCommand(ownCommand())} watch -- mpirun -np 4 ./app`,
      '',
    );
    if (options.open) openInBrowser(link);

    await interrupted;
    takeDown();
    await agent.endBenchmarks('signal');
    await server.close();
  } finally {
    agent.close();
    hub.close();
  }
}
