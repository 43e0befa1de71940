/** Rows of the tables below MPI. For tests only. */
import type { Callback, CompletionQueue, ConnectionEvent, Socket } from '../model/fabric.ts';

export const socketTo = (host: number, more: Partial<Socket> = {}): Socket => ({
  state: 'established',
  localAddress: '0.0.0.0:40000',
  remoteAddress: `10.0.0.${host}:1024`,
  unreadBytes: 0,
  unacknowledgedBytes: 64,
  retransmits: 3,
  knock: null,
  ...more,
});

export const eventOf = (
  meaning: ConnectionEvent['meaning'],
  more: Partial<ConnectionEvent> = {},
): ConnectionEvent => ({
  layer: 'rdma_cm',
  event: 'EVENT',
  meaning,
  detail: '',
  tid: 1,
  peer: null,
  status: 0,
  localAddress: '',
  remoteAddress: '10.0.0.1:1024',
  ...more,
});

export const callbackOf = (transport: string, serves: Callback['serves'], registered: boolean): Callback => ({
  name: transport,
  transport,
  serves,
  registered,
  calls: 0,
  events: 0,
});

export const queueOf = (more: Partial<CompletionQueue> = {}): CompletionQueue => ({
  name: 'cq',
  posted: 0,
  completed: 0,
  errors: 0,
  polls: 0,
  retries: null,
  depth: null,
  lastError: '',
  isPolled: true,
  isSkipped: false,
  ...more,
});
