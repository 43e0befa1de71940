import { capitalize, TOKEN_HEADER } from '@rankwatch/core';
import type { AppRouter } from '@rankwatch/hub';
import { QueryClient } from '@tanstack/react-query';
import {
  createTRPCClient,
  createWSClient,
  httpLink,
  isTRPCClientError,
  retryLink,
  splitLink,
  wsLink,
  type TRPCClient,
} from '@trpc/client';
import type { inferRouterOutputs } from '@trpc/server';
import { createTRPCOptionsProxy, type TRPCOptionsProxy } from '@trpc/tanstack-react-query';
import { baseUrl } from '../app/base-url.ts';
import {
  ANSWER_WITHIN_MS,
  ASK_AGAIN_AFTER_MS,
  KEEP_ALIVE,
  onReconnected,
  watchConnection,
} from './connection.ts';

export type HubApi = TRPCClient<AppRouter>;
export type Principal = inferRouterOutputs<AppRouter>['session']['whoami'];

export interface HubClient {
  /** For what the reader has asked for, such as a launch or a download. It waits for as long as that takes. */
  api: HubApi;
  /** For what a page shows. Its queries are made again until the hub answers. */
  trpc: TRPCOptionsProxy<AppRouter>;
  /** Each token has its own, so that nothing of one is shown to the next. */
  queryClient: QueryClient;
  close(): void;
}

/** The hub redirects nothing, and its own refusals are JSON. */
export function isTurnedAwayByProxy({ type, status, headers }: Response): boolean {
  return (
    type === 'opaqueredirect' ||
    ([401, 403].includes(status) && !headers.get('content-type')?.includes('json'))
  );
}

/** Calls go over HTTP. Subscriptions share one websocket, which reconnects and resumes them by itself. */
export function connectToHub(
  token: string,
  onRefused: (by: 'hub' | 'proxy', reason: string) => void,
): HubClient {
  const connection = watchConnection();
  const socket = createWSClient({
    url: `${baseUrl.replace(/^http/, 'ws')}/trpc`,
    WebSocket: connection.WebSocket,
    connectionParams: { token },
    keepAlive: KEEP_ALIVE,
    retryDelayMs: (attempt) => Math.min(250 * 2 ** attempt, ASK_AGAIN_AFTER_MS),
  });
  const noticeRefusal = retryLink<AppRouter>({
    retry({ error }) {
      if (error.data?.code === 'UNAUTHORIZED') onRefused('hub', error.message);
      return false;
    },
  });
  function createClient(queryTimeoutMs?: number): HubApi {
    const http = httpLink<AppRouter>({
      url: `${baseUrl}/trpc`,
      headers: { [TOKEN_HEADER]: token },
      async fetch(url, options) {
        const isTimed = queryTimeoutMs !== undefined && options?.method === 'GET';
        const signal = isTimed ? AbortSignal.timeout(queryTimeoutMs) : (options?.signal ?? null);
        const response = await fetch(url, { ...options, signal, redirect: 'manual' });
        if (isTurnedAwayByProxy(response)) onRefused('proxy', 'A proxy turned the request away.');
        return response;
      },
    });
    const link = splitLink<AppRouter>({
      condition: (operation) => operation.type === 'subscription',
      true: wsLink({ client: socket }),
      false: http,
    });
    return createTRPCClient<AppRouter>({ links: [noticeRefusal, link] });
  }
  const [api, timed] = [createClient(), createClient(ANSWER_WITHIN_MS)];

  // A hub on loopback answers while the browser is offline, and a stop must never be queued and sent later.
  const networkMode = 'always';
  const queryClient = new QueryClient({
    defaultOptions: {
      queries: {
        networkMode,
        // Forms start from a query's first answer, so none is kept for the next mount.
        gcTime: 0,
        retry: (_, error) => isTRPCClientError(error) && failureOf(error).code === undefined,
        retryDelay: ASK_AGAIN_AFTER_MS,
        refetchOnWindowFocus: false,
      },
      mutations: { networkMode },
    },
  });
  const stopRefetching = onReconnected(() => void queryClient.refetchQueries());
  const watcher = socket.connectionState.subscribe({
    next({ error }) {
      // A browser does not say why a websocket failed. If a portal has signed the reader out, a call shows it.
      if (error) timed.session.whoami.query().catch(() => {});
    },
  });
  return {
    api,
    trpc: createTRPCOptionsProxy<AppRouter>({ client: timed, queryClient }),
    queryClient,
    close() {
      stopRefetching();
      watcher.unsubscribe();
      connection.close();
      void socket.close();
    },
  };
}

export interface Failure {
  /** tRPC's code, or undefined if the hub gave no answer. */
  code: string | undefined;
  message: string;
}

export function failureOf(error: unknown): Failure {
  const code = isTRPCClientError<AppRouter>(error) ? error.data?.code : undefined;
  return { code, message: code && error instanceof Error ? error.message : 'The hub did not answer.' };
}

/** The hub words some errors as a clause, for the command line to put after its name. */
export const asSentence = (message: string): string => capitalize(message).replace(/(?<![.?!])$/, '.');

/** What to tell the reader of a query's or a mutation's `error`. */
export const problemOf = (error: unknown): string | null => (error ? failureOf(error).message : null);
