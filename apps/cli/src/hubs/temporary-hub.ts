import { createHub, type Hub, type HubServer } from '@rankwatch/hub';
import { createLogger } from '../runtime/logger.ts';
import { serveDashboard } from './dashboard.ts';

export interface TemporaryHub {
  hub: Hub;
  server: HubServer;
  close: () => Promise<void>;
}

/** A hub on loopback that lasts as long as one command. With no data folder, it keeps everything in memory. */
export async function startTemporaryHub(port = 0, dataFolder: string | null = null): Promise<TemporaryHub> {
  const hub = await createHub({ dataFolder, log: createLogger() });
  try {
    const server = await serveDashboard(hub, port);
    return { hub, server, close: () => server.close().then(() => hub.close()) };
  } catch (error) {
    await hub.close();
    throw error;
  }
}
