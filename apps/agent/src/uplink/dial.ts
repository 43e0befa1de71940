import type { Writable } from 'node:stream';
import {
  AGENT_PATH,
  limits,
  decodeHubMessage,
  encodeMessage,
  receiveFrame,
  refusalOf,
  requireSendable,
  type AgentEndpoint,
  type HubMessage,
  type Receiver,
} from '@rankwatch/core';
import type { ClientOptions, WebSocket } from 'ws';

const FIRST_RETRY_MS = 250;
/**
 * A link that was cut closes nothing, and TCP would take minutes to notice that it is back, so the agent pings. A site's
 * agents do all of this less often: there are thousands, and they all come back to a restarted hub at once.
 */
const PACES = {
  usual: { longestRetryMs: 2000, handshakeTimeout: 5000, pingEveryMs: 2000, unansweredPings: 4 },
  site: { longestRetryMs: 8000, handshakeTimeout: 20_000, pingEveryMs: 30_000, unansweredPings: 1 },
};
type Pace = (typeof PACES)['usual'];
/** What has been sent gets this long to leave. */
const CLOSE_TIMEOUT_MS = 1000;

export interface HubAddress {
  url: string;
  token: string;
  /** Where people find it, if that is not `url`. */
  dashboard?: string | undefined;
  /** For the websocket, and the TLS below it. */
  socket?: ClientOptions | undefined;
}

export interface DialProblem {
  text: string;
  /** The hub has answered, and trying again would not change its mind. */
  isRefusal: boolean;
}

export interface DialOptions {
  /** Asked before every attempt: a hub may start later, or come back on another port. */
  locate: () => HubAddress | undefined;
  endpoint: AgentEndpoint;
  isSite?: boolean | undefined;
  onConnected: (address: HubAddress) => void;
  onProblem: (address: HubAddress, problem: DialProblem) => void;
}

/** Keeps a websocket to the hub open until the returned function is called. It never blocks its caller. */
export function dialHub({ locate, endpoint, isSite, onConnected, onProblem }: DialOptions): () => void {
  const pace = isSite ? PACES.site : PACES.usual;
  let retryMs = FIRST_RETRY_MS;
  let timer: NodeJS.Timeout | undefined;
  let current: WebSocket | undefined;
  let isClosed = false;

  function retry(): void {
    if (isClosed) return;
    // Spread out, so that a restarted hub is not met by every agent in the same instant.
    timer = setTimeout(() => void attempt(), retryMs * (0.5 + Math.random() / 2));
    retryMs = Math.min(2 * retryMs, pace.longestRetryMs);
  }

  async function attempt(): Promise<void> {
    const address = locate();
    if (!address) return retry();
    // Loaded only now: most runs of `watch` have nobody to dial, and it brings TLS and HTTP with it.
    const { WebSocket } = await import('ws');
    if (isClosed) return;
    const socket = new WebSocket(address.url.replace(/^http/, 'ws') + AGENT_PATH, {
      headers: { authorization: `Bearer ${address.token}` },
      handshakeTimeout: pace.handshakeTimeout,
      maxPayload: limits.frameBytes,
      ...address.socket,
    });
    let receiver: Receiver<HubMessage> | undefined;
    let stream: Writable | undefined;
    current = socket;
    socket.on('upgrade', (response) => (stream = response.socket));
    socket.on('open', () => {
      retryMs = FIRST_RETRY_MS;
      keepAlive(socket, pace);
      receiver = endpoint({
        send(message) {
          const frame = encodeMessage(message);
          try {
            requireSendable(frame, Buffer.byteLength(frame));
            if (stream) gatherWrites(stream);
            socket.send(frame);
          } catch (error) {
            // Only its own run is to fail, and not in the middle of its batch.
            const refusal = { run: 'run' in message ? message.run : undefined, ...refusalOf(error) };
            queueMicrotask(() => receiver?.receive({ type: 'refused', ...refusal }));
          }
        },
        backlogBytes: () => socket.bufferedAmount,
        close: () => socket.close(),
      });
      // After the first frames have left, so that whoever is told finds the agent on the hub.
      process.nextTick(onConnected, address);
    });
    socket.on(
      'message',
      (frame: Buffer) => receiver && receiveFrame(receiver, decodeHubMessage, frame.toString()),
    );
    let status: number | undefined;
    socket.on('unexpected-response', (_request, response) => {
      status = response.statusCode;
      socket.terminate();
    });
    socket.on('error', (error) => isClosed || onProblem(address, explain(error, status)));
    socket.on('close', () => {
      receiver?.closed();
      retry();
    });
  }

  void attempt();
  return () => {
    isClosed = true;
    clearTimeout(timer);
    current?.close();
    setTimeout(() => current?.terminate(), CLOSE_TIMEOUT_MS).unref();
  };
}

/** The frames of one batch leave in one packet, and so cost the hub one read. */
function gatherWrites(stream: Writable): void {
  if (stream.writableCorked > 0) return;
  stream.cork();
  process.nextTick(() => stream.uncork());
}

function keepAlive(socket: WebSocket, { pingEveryMs, unansweredPings }: Pace): void {
  let [unanswered, hasHeard] = [0, false];
  const timer = setInterval(() => {
    // A hub that speaks by itself is not pinged.
    if (hasHeard) [unanswered, hasHeard] = [0, false];
    else if (++unanswered > unansweredPings) socket.terminate();
    else socket.ping();
  }, pingEveryMs);
  socket.on('message', () => (hasHeard = true)).on('ping', () => (hasHeard = true));
  socket.on('pong', () => (unanswered = 0)).on('close', () => clearInterval(timer));
}

function explain({ message, code = '' }: NodeJS.ErrnoException, status: number | undefined): DialProblem {
  if (status === 401) return { text: 'it does not accept the token', isRefusal: true };
  if (status === 403)
    return {
      text: 'it does not answer to this name; start it with --allow-host or --public-url',
      isRefusal: true,
    };
  if (status !== undefined) return { text: `it answers ${status}`, isRefusal: false };
  const hint = /CERT|UNABLE_TO_VERIFY/.test(code) ? '; name its authority in NODE_EXTRA_CA_CERTS' : '';
  return { text: message.trim() + hint, isRefusal: false };
}
