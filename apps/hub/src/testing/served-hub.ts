import { limits, type Principal } from '@rankwatch/core';
import { createTRPCClient, httpLink, type TRPCClient } from '@trpc/client';
import { onTestFinished } from 'vitest';
import type { AppRouter } from '../http/router.ts';
import { serveHub, type HubServer, type ServeOptions } from '../http/server.ts';
import { createHub, type Hub, type HubOptions } from '../hub.ts';
import type { QuotaLimits } from '../quotas/quota.ts';
import { createSecret } from '../store/token-store.ts';
import { logTo } from './log.ts';
import { temporaryFolder } from './samples.ts';
import { AgentSocket, bearer } from './sockets.ts';

/** A real hub on a loopback port, with a database on disk. It stops when the test ends. */
export interface ServedHub {
  hub: Hub;
  url: string;
  routes: HubServer['routes'];
  folder: string;
  log: string[];
  token(role?: Principal['role'], person?: string): string;
  client(token?: string): TRPCClient<AppRouter>;
  agent(token?: string): Promise<AgentSocket>;
  /** An agent that stands by on the host, with that host's token. */
  standingAgent(host: string): Promise<AgentSocket>;
  stop(): Promise<void>;
}

export async function startHub(
  folder = temporaryFolder(),
  {
    quota,
    config,
    scheduler,
    ...options
  }: Partial<ServeOptions> & Pick<HubOptions, 'config' | 'scheduler'> & { quota?: Partial<QuotaLimits> } = {},
): Promise<ServedHub> {
  const log: string[] = [];
  const hub = await createHub({
    dataFolder: folder,
    log: logTo(log),
    config,
    scheduler,
    quota: { ...limits.quota, ...quota },
  });
  const server = await serveHub(hub, { port: 0, ...options });
  const { url } = server;
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= server.close().then(() => hub.close()));
  onTestFinished(stop);

  const token: ServedHub['token'] = (role = 'operator', person = 'ada') => {
    const secret = createSecret();
    // It is stored before any request can arrive.
    void hub.store.tokens.create({ person, role }, { secret });
    return secret;
  };
  return {
    hub,
    url,
    routes: server.routes,
    folder,
    log,
    stop,
    token,
    client: (own = token()) =>
      createTRPCClient<AppRouter>({ links: [httpLink({ url: `${url}/trpc`, headers: bearer(own) })] }),
    agent: (own = token()) => AgentSocket.connect(url, own),
    async standingAgent(host) {
      const agent = (await AgentSocket.connect(url, token('agent', host))).hello(host);
      agent.send({ type: 'offer', uid: 1000, allowsCommands: true, hasSlurm: false });
      await agent.next('synced');
      return agent;
    },
  };
}
