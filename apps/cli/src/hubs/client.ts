import type { HubAddress } from '@rankwatch/agent';
import { RankwatchError } from '@rankwatch/core';
import type { AppRouter } from '@rankwatch/hub';
import { createTRPCClient, httpLink, TRPCClientError, type TRPCClient } from '@trpc/client';
import { say } from '../output/say.ts';
import { locateHub, type HubChoice } from './discovery.ts';
import { dataFolder } from './local-user.ts';
import { operatorToken } from './operator-token.ts';

const REQUEST_TIMEOUT_MS = 15_000;

export type HubClient = TRPCClient<AppRouter>;

/** Talks to the running hub. With none, it opens the data folder for as long as `use` takes. */
export async function withHub<Result>(
  choice: HubChoice,
  use: (client: HubClient) => Promise<Result>,
): Promise<Result> {
  const running = locateHub(choice);
  if (running) return await call(running, use);

  const { createHub, serveHub } = await import('@rankwatch/hub');
  const folder = dataFolder(choice.dataDir);
  const hub = createHub({ dataFolder: folder, log: say });
  try {
    const server = await serveHub(hub, { port: 0 });
    return await call({ url: server.url, token: operatorToken(hub, folder) }, use).finally(() =>
      server.close(),
    );
  } finally {
    hub.close();
  }
}

async function call<Result>(
  { url, token }: HubAddress,
  use: (client: HubClient) => Promise<Result>,
): Promise<Result> {
  const link = httpLink({
    url: `${url}/trpc`,
    headers: { authorization: `Bearer ${token}` },
    fetch: (target, options) =>
      fetch(target, { ...options, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }),
  });
  try {
    return await use(createTRPCClient<AppRouter>({ links: [link] }));
  } catch (error) {
    if (!(error instanceof TRPCClientError)) throw error;
    const cause = error.cause?.cause instanceof Error ? error.cause.cause.message : error.message;
    throw new RankwatchError(
      'unavailable',
      error.data ? error.message : `cannot reach the hub at ${url}: ${cause}`,
      error,
    );
  }
}
