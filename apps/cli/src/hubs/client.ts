import type { HubAddress } from '@rankwatch/agent';
import { RankwatchError } from '@rankwatch/core';
import type { AppRouter } from '@rankwatch/hub';
import { tolerateSmallAddressSpace } from '@rankwatch/hub/address-space';
import { createTRPCClient, httpLink, isTRPCClientError, type TRPCClient } from '@trpc/client';
import { requestHub } from './request.ts';
import { signInThroughAgent } from './site-hub.ts';
import { givenToken, locateHub, type HubChoice } from './discovery.ts';
import { dataFolder, namedDataFolder } from '../runtime/local-user.ts';
import { operatorToken } from './operator-token.ts';

const REQUEST_TIMEOUT_MS = 15_000;

export type HubClient = TRPCClient<AppRouter>;

/** The hub that is named, or the user's own, or else their site's. Its agent's session goes to no other address. */
async function findHub(choice: HubChoice): Promise<HubAddress | undefined> {
  if (choice.hub === undefined) {
    const own = locateHub(choice);
    if (own || namedDataFolder(choice.dataDir)) return own;
    const site = await signInThroughAgent();
    return site && { ...site, token: givenToken(choice.tokenFile) ?? site.token };
  }
  try {
    return locateHub(choice);
  } catch (error) {
    const site = await signInThroughAgent();
    if (site && [site.url, site.dashboard].includes(choice.hub)) return site;
    throw error;
  }
}

/** Talks to the running hub. With none, it opens the data folder for as long as `use` takes. */
export async function withHub<Result>(
  choice: HubChoice,
  use: (client: HubClient) => Promise<Result>,
  timeoutMs = REQUEST_TIMEOUT_MS,
): Promise<Result> {
  const running = await findHub(choice);
  if (running) return await connectTo(running, timeoutMs)(use);

  const { startTemporaryHub } = await import('./temporary-hub.ts');
  const folder = dataFolder(choice.dataDir);
  const { hub, server, close } = await startTemporaryHub(0, folder);
  try {
    return await connectTo({ url: server.url, token: await operatorToken(hub, folder) }, timeoutMs)(use);
  } finally {
    await close();
  }
}

/** Returns a function that makes calls, and turns their failures into errors for the user. */
export function connectTo(
  address: HubAddress,
  timeoutMs = REQUEST_TIMEOUT_MS,
): <Result>(use: (client: HubClient) => Promise<Result>) => Promise<Result> {
  const { url } = address;
  tolerateSmallAddressSpace();
  const link = httpLink({
    url: `${url}/trpc`,
    fetch: (target, options) =>
      requestHub(
        { ...address, url: typeof target === 'string' ? target : '' },
        timeoutMs,
        typeof options?.body === 'string' ? options.body : undefined,
      ),
  });
  const client = createTRPCClient<AppRouter>({ links: [link] });
  return async (use) => {
    try {
      return await use(client);
    } catch (error) {
      if (!isTRPCClientError<AppRouter>(error)) throw error;
      if (error.message.startsWith('No procedure found'))
        throw new RankwatchError('unavailable', `the hub at ${url} is of an older release; update it`, error);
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
