import type { HubAddress } from '@rankwatch/agent';
import { RankwatchError } from '@rankwatch/core';
import type { AppRouter } from '@rankwatch/hub';
import { createTRPCClient, httpLink, isTRPCClientError, type TRPCClient } from '@trpc/client';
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
  if (running) return await connectTo(running)(use);

  const { createHub, serveHub } = await import('@rankwatch/hub');
  const { hubLog } = await import('./hub-log.ts');
  const folder = dataFolder(choice.dataDir);
  const hub = await createHub({ dataFolder: folder, log: hubLog() });
  try {
    const server = await serveHub(hub, { port: 0 });
    return await connectTo({ url: server.url, token: await operatorToken(hub, folder) })(use).finally(() =>
      server.close(),
    );
  } finally {
    await hub.close();
  }
}

/** Returns a function that makes calls, and turns their failures into errors for the user. */
export function connectTo(
  { url, token }: HubAddress,
  timeoutMs = REQUEST_TIMEOUT_MS,
): <Result>(use: (client: HubClient) => Promise<Result>) => Promise<Result> {
  const link = httpLink({
    url: `${url}/trpc`,
    headers: { authorization: `Bearer ${token}` },
    fetch: (target, options) => fetch(target, { ...options, signal: AbortSignal.timeout(timeoutMs) }),
  });
  const client = createTRPCClient<AppRouter>({ links: [link] });
  return async (use) => {
    try {
      return await use(client);
    } catch (error) {
      if (!isTRPCClientError<AppRouter>(error)) throw error;
      if (error.data)
        throw new RankwatchError(
          error.data.code === 'BAD_REQUEST' ? 'usage' : 'unavailable',
          error.message,
          error,
        );
      const cause = error.cause?.cause instanceof Error ? error.cause.cause.message : error.message;
      throw new RankwatchError('unavailable', `cannot reach the hub at ${url}: ${cause}`, error);
    }
  };
}

/** The hub gave no answer, or a proxy gave one in its place. */
export function isUnreachable(error: unknown): boolean {
  return error instanceof RankwatchError && isTRPCClientError<AppRouter>(error.cause) && !error.cause.data;
}
