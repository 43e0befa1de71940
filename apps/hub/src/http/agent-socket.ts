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
import { createQueue } from '../queue.ts';
import type { Quota } from '../quotas/quota.ts';

export const PING_EVERY_MS = 10_000;
export const PONG_WITHIN_MS = 30_000;
const PONG_EVERY_MS = 1000;

export interface AgentBinding {
  /** What the websocket reads from. */
  stream: Readable;
  endpoint: HubEndpoint;
  quota: Quota;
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
export function bindAgent(socket: WebSocket, { stream, endpoint, quota, isStillValid }: AgentBinding): void {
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

  const inOrder = createQueue();
  let reader: FrameReader | undefined;
  let [waitingFrames, partialBytes, unansweredPings, pongedAt] = [0, 0, 0, 0];
  function read(bytes: Buffer): void {
    if (!isStillValid()) return socket.terminate();
    const frame = bytes.toString();
    reader ??= isProtocol1(frame)
      ? readerOf(adaptProtocol1(endpoint, connectionWith<object>(JSON.stringify), quota), decodeProtocol1)
      : readerOf(endpoint(connectionWith(encodeMessage)), decodeAgentMessage);
    reader.read(frame);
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
  // While frames wait for their owner's turn, the socket is not read, and so the sender is slowed.
  socket.on('message', (frame: Buffer) => {
    const [bytes, leastMs] = [partialBytes, quota.leastMsFor(frame.length)];
    partialBytes = 0;
    if (waitingFrames === 0 && quota.frames.tryTurn(leastMs)) {
      quota.addUnread(-bytes);
      return read(frame);
    }
    if (++waitingFrames > 1) socket.pause();
    void inOrder(async () => {
      await quota.frames.turn(leastMs);
      quota.addUnread(-bytes);
      if (--waitingFrames === 0) socket.resume();
      // Pings and pongs wait behind the frames, and neither end must take the other for gone.
      unansweredPings = 0;
      if (socket.isPaused && performance.now() - pongedAt > PONG_EVERY_MS) {
        pongedAt = performance.now();
        socket.pong();
      }
      return read(frame);
    });
  });
  socket.on('close', () => {
    quota.addUnread(-partialBytes);
    void inOrder(() => reader?.closed());
  });

  const keepAlive = setInterval(() => {
    if (++unansweredPings * PING_EVERY_MS > PONG_WITHIN_MS || !isStillValid()) socket.terminate();
    else socket.ping();
  }, PING_EVERY_MS);

  socket.on('pong', () => (unansweredPings = 0));
  socket.on('ping', () => isStillValid() || socket.terminate());
  socket.on('close', () => clearInterval(keepAlive));
}
