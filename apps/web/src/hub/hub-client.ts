import { TOKEN_HEADER } from '@rankwatch/core';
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
import { create } from 'zustand';
import { baseUrl } from '../app/base-url.ts';

/** A hub that restarts is back in seconds, and somebody is waiting for it, so the back-off stays short. */
const LONGEST_RETRY_MS = 2000;
/** A dead ssh tunnel closes nothing: only an unanswered ping reveals it. */
const KEEP_ALIVE = { enabled: true, intervalMs: 5000, pongTimeoutMs: 10_000 };

export type HubApi = TRPCClient<AppRouter>;
export type Principal = inferRouterOutputs<AppRouter>['session']['whoami'];

export interface HubClient {
  /** For work that takes several calls, inside a query or a mutation. */
  api: HubApi;
  trpc: TRPCOptionsProxy<AppRouter>;
  /** Each token has its own, so that nothing of one is shown to the next. */
  queryClient: QueryClient;
  close(): void;
}

/** `lostAt` is when the hub was last heard, or null while the page is up to date. */
export const useConnection = create<{ lostAt: number | null }>(() => ({ lostAt: null }));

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
  const socket = createWSClient({
    url: `${baseUrl.replace(/^http/, 'ws')}/trpc`,
    connectionParams: { token },
    keepAlive: KEEP_ALIVE,
    retryDelayMs: (attempt) => Math.min(250 * 2 ** attempt, LONGEST_RETRY_MS),
  });
  // A hub on loopback answers while the browser is offline, and a stop must never be queued and sent later.
  const networkMode = 'always';
  const queryClient = new QueryClient({
    defaultOptions: {
      // Forms start from a query's first answer, so none is kept for the next mount.
      queries: { networkMode, gcTime: 0, retry: false, refetchOnWindowFocus: false },
      mutations: { networkMode },
    },
  });
  const watcher = socket.connectionState.subscribe({
    next({ error }) {
      const { lostAt } = useConnection.getState();
      useConnection.setState({ lostAt: error ? (lostAt ?? Date.now()) : null });
      if (!error && lostAt !== null) void queryClient.refetchQueries();
      // A browser does not say why a websocket failed. If a portal has signed the reader out, a call shows it.
      if (error) api.session.whoami.query().catch(() => {});
    },
  });
  const link = splitLink<AppRouter>({
    condition: (operation) => operation.type === 'subscription',
    true: wsLink({ client: socket }),
    false: httpLink({
      url: `${baseUrl}/trpc`,
      headers: { [TOKEN_HEADER]: token },
      async fetch(url, options) {
        const response = await fetch(url, {
          ...options,
          signal: options?.signal ?? null,
          redirect: 'manual',
        });
        if (isTurnedAwayByProxy(response)) onRefused('proxy', 'A proxy turned the request away.');
        return response;
      },
    }),
  });
  const noticeRefusal = retryLink<AppRouter>({
    retry({ error }) {
      if (error.data?.code === 'UNAUTHORIZED') onRefused('hub', error.message);
      return false;
    },
  });
  const api = createTRPCClient<AppRouter>({ links: [noticeRefusal, link] });
  return {
    api,
    trpc: createTRPCOptionsProxy<AppRouter>({ client: api, queryClient }),
    queryClient,
    close() {
      watcher.unsubscribe();
      void socket.close();
      useConnection.setState({ lostAt: null });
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

/** What to tell the reader of a query's or a mutation's `error`. */
export const problemOf = (error: unknown): string | null => (error ? failureOf(error).message : null);
