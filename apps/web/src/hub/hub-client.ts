import type { AppRouter } from '@rankwatch/hub';
import {
  createTRPCClient,
  createWSClient,
  httpLink,
  isTRPCClientError,
  splitLink,
  wsLink,
  type TRPCClient,
} from '@trpc/client';
import type { inferRouterOutputs } from '@trpc/server';
import { create } from 'zustand';
import { baseUrl } from '../app/base-url.ts';

/** A hub that restarts is back in seconds, and somebody is waiting for it, so the back-off stays short. */
const LONGEST_RETRY_MS = 2000;
/** A dead ssh tunnel closes nothing: only an unanswered ping reveals it. */
const KEEP_ALIVE = { enabled: true, intervalMs: 5000, pongTimeoutMs: 10_000 };

export type HubApi = TRPCClient<AppRouter>;
export type Principal = inferRouterOutputs<AppRouter>['session']['whoami'];

export interface HubClient {
  api: HubApi;
  close(): void;
}

/** `lostAt` is when the hub was last heard, or null while the page is up to date. */
export const useConnection = create<{ lostAt: number | null }>(() => ({ lostAt: null }));

/** Calls go over HTTP. Subscriptions share one websocket, which reconnects and resumes them by itself. */
export function connectToHub(token: string): HubClient {
  const socket = createWSClient({
    url: `${baseUrl.replace(/^http/, 'ws')}/trpc`,
    connectionParams: { token },
    keepAlive: KEEP_ALIVE,
    retryDelayMs: (attempt) => Math.min(250 * 2 ** attempt, LONGEST_RETRY_MS),
  });
  const watcher = socket.connectionState.subscribe({
    next({ error }) {
      useConnection.setState(({ lostAt }) => ({ lostAt: error ? (lostAt ?? Date.now()) : null }));
    },
  });
  const link = splitLink<AppRouter>({
    condition: (operation) => operation.type === 'subscription',
    true: wsLink({ client: socket }),
    false: httpLink({ url: `${baseUrl}/trpc`, headers: { authorization: `Bearer ${token}` } }),
  });
  return {
    api: createTRPCClient<AppRouter>({ links: [link] }),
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
