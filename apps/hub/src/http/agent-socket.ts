import type { Readable } from 'node:stream';
import {
  decodeAgentMessage,
  encodeMessage,
  limits,
  receiveFrame,
  refusalOf,
  type Connection,
  type HubEndpoint,
  type Receiver,
} from '@rankwatch/core';
import type { WebSocket } from 'ws';
import { adaptProtocol1, decodeProtocol1, isProtocol1 } from '../agents/protocol-1.ts';
import type { Quota } from '../quotas/quota.ts';
import type { Backlog } from '../slices.ts';

export const PING_EVERY_MS = 10_000;
export const PONG_WITHIN_MS = 30_000;
const PONG_EVERY_MS = 1000;
/** While more than this waits for its turn, the socket is not read, and so the sender is slowed. */
const PAUSE_PAST_BYTES = 16 * 1024;

export interface AgentBinding {
  /** What the websocket reads from. */
  stream: Readable;
  endpoint: HubEndpoint;
  quota: Quota;
  backlog: Backlog;
  isStillValid: () => boolean;
}

interface FrameReader {
  read(frame: string): void;
  closed(): void;
}

const readerOf = <Message>(
  receiver: Receiver<Message>,
  decode: (value: unknown, what: string) => Message | undefined,
): FrameReader => ({
  read: (frame) => receiveFrame(receiver, decode, frame),
  closed: () => receiver.closed(),
});

/** Joins an agent's websocket to the hub, for as long as it answers and may speak. */
export function bindAgent(socket: WebSocket, binding: AgentBinding): void {
  const { stream, endpoint, quota, backlog, isStillValid } = binding;
  // ws closes the socket itself after an error, with a code that names it.
  socket.on('error', () => {});
  const connectionWith = <Sent>(encode: (message: Sent) => string): Connection<Sent> => ({
    send: (message) =>
      isStillValid() && socket.bufferedAmount <= limits.frameBytes
        ? socket.send(encode(message))
        : socket.terminate(),
    backlogBytes: () => socket.bufferedAmount,
    close: () => socket.close(),
  });
  const refuse = (error: unknown): void =>
    socket.send(encodeMessage({ type: 'refused', ...refusalOf(error) }));
  try {
    socket.on('close', quota.connect());
  } catch (error) {
    refuse(error);
    return socket.close();
  }

  /** With the bytes that each has taken on the wire. */
  const waiting: { frame: Buffer; bytes: number }[] = [];
  let reader: FrameReader | undefined;
  let [waitingBytes, partialBytes, quietMs, pongedAt] = [0, 0, 0, performance.now()];
  let isClosed = false;

  function read(bytes: Buffer): void {
    if (!isStillValid()) return socket.terminate();
    const frame = bytes.toString();
    reader ??= isProtocol1(frame)
      ? readerOf(adaptProtocol1(endpoint, connectionWith<object>(JSON.stringify), quota), decodeProtocol1)
      : readerOf(endpoint(connectionWith(encodeMessage)), decodeAgentMessage);
    reader.read(frame);
  }

  /** A connection has one place in the backlog at a time, so one that sends much holds up no other. */
  function takeTurn(): void {
    const leastMs = quota.leastMsFor(waiting[0]?.frame.length ?? 0);
    if (quota.frames.tryTurn(leastMs)) readNext();
    else void quota.frames.turn(leastMs).then(readNext);
  }

  function readNext(): void {
    const next = waiting.shift();
    if (!next) return;
    quota.addUnread(-next.bytes);
    waitingBytes -= next.bytes;
    // Pings and pongs wait behind the frames, and neither end must take the other for gone.
    quietMs = 0;
    if (socket.isPaused && performance.now() - pongedAt > PONG_EVERY_MS) {
      pongedAt = performance.now();
      socket.pong();
    }
    read(next.frame);
    if (waiting.length > 0) backlog.add(takeTurn);
    else if (isClosed) reader?.closed();
    else if (socket.isPaused) socket.resume();
  }

  stream.prependListener('data', ({ length }: Buffer) => {
    if (socket.readyState !== socket.OPEN) return;
    partialBytes += length;
    try {
      quota.addUnread(length);
    } catch (error) {
      refuse(error);
      socket.terminate();
    }
  });
  socket.on('message', (frame: Buffer) => {
    if (waiting.push({ frame, bytes: partialBytes }) === 1) backlog.add(takeTurn);
    else if (waitingBytes + partialBytes > PAUSE_PAST_BYTES) socket.pause();
    waitingBytes += partialBytes;
    partialBytes = 0;
  });

  // An agent that speaks by itself is not pinged.
  const keepAlive = setInterval(() => {
    // One that waits for the hub would only come back and send everything again.
    if (waiting.length > 0) quietMs = 0;
    if (quietMs >= PONG_WITHIN_MS || !isStillValid()) socket.terminate();
    else if (quietMs > 0) socket.ping();
    quietMs += PING_EVERY_MS;
  }, PING_EVERY_MS);
  const hearControl = (): void => {
    quietMs = 0;
    if (!isStillValid()) socket.terminate();
  };
  socket.on('pong', hearControl).on('ping', hearControl);
  socket.on('close', () => {
    isClosed = true;
    clearInterval(keepAlive);
    quota.addUnread(-partialBytes);
    if (waiting.length === 0) reader?.closed();
  });
}
