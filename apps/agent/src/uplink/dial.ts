import { AGENT_PATH, limits, type Endpoint, type Receiver } from '@rankwatch/core';
import { WebSocket } from 'ws';

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
const HANDSHAKE_TIMEOUT_MS = 5000;

export interface HubAddress {
  url: string;
  token: string;
}

export interface DialOptions {
  /** Asked before every attempt: a hub may start later, or come back on another port. */
  locate: () => HubAddress | undefined;
  endpoint: Endpoint;
  onConnected: (address: HubAddress) => void;
  onProblem: (address: HubAddress, problem: string) => void;
}

/** Keeps a websocket to the hub open until the returned function is called. It never blocks its caller. */
export function dialHub({ locate, endpoint, onConnected, onProblem }: DialOptions): () => void {
  let retryMs = FIRST_RETRY_MS;
  let timer: NodeJS.Timeout | undefined;
  let current: WebSocket | undefined;
  let isClosed = false;

  function retry(): void {
    if (isClosed) return;
    // Spread out, so that a restarted hub is not met by every agent in the same instant.
    timer = setTimeout(attempt, retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS);
  }

  function attempt(): void {
    const address = locate();
    if (!address) return retry();
    const socket = new WebSocket(address.url.replace(/^http/, 'ws') + AGENT_PATH, {
      headers: { authorization: `Bearer ${address.token}` },
      handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
      maxPayload: limits.frameBytes,
    });
    let receiver: Receiver | undefined;
    current = socket;
    socket.on('open', () => {
      retryMs = FIRST_RETRY_MS;
      receiver = endpoint({
        send: (frame) => socket.send(frame),
        backlogBytes: () => socket.bufferedAmount,
        close: () => socket.close(),
      });
      onConnected(address);
    });
    socket.on('message', (frame: Buffer) => receiver?.receive(frame));
    socket.on('error', ({ message }) => {
      if (!isClosed) onProblem(address, message.endsWith(': 401') ? 'it does not accept the token' : message);
    });
    socket.on('close', () => {
      receiver?.closed();
      retry();
    });
  }

  attempt();
  return () => {
    isClosed = true;
    clearTimeout(timer);
    current?.terminate();
  };
}
