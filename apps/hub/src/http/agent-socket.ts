import {
  decodeAgentMessage,
  encodeMessage,
  receiveFrame,
  type Connection,
  type HubEndpoint,
  type Receiver,
} from '@rankwatch/core';
import { adaptProtocol1, decodeProtocol1, isProtocol1 } from '../agents/protocol-1.ts';
import type { WebSocket } from 'ws';

export const PING_EVERY_MS = 10_000;
export const PONG_WITHIN_MS = 30_000;

/** Joins an agent's websocket to the hub, for as long as it answers and may speak. */
export function bindAgent(socket: WebSocket, endpoint: HubEndpoint, isStillValid: () => boolean): void {
  const connectionWith = <Sent>(encode: (message: Sent) => string): Connection<Sent> => ({
    send: (message) => (isStillValid() ? socket.send(encode(message)) : socket.terminate()),
    backlogBytes: () => socket.bufferedAmount,
    close: () => socket.close(),
  });
  const listen = <Message>(
    receiver: Receiver<Message>,
    decode: (value: unknown, what: string) => Message | undefined,
    first: string,
  ): void => {
    const receive = (frame: string): void =>
      isStillValid() ? receiveFrame(receiver, decode, frame) : socket.terminate();
    socket.on('message', (frame: Buffer) => receive(frame.toString())).on('close', () => receiver.closed());
    receive(first);
  };
  socket.once('message', (frame: Buffer) => {
    const hello = frame.toString();
    if (!isProtocol1(hello))
      return listen(endpoint(connectionWith(encodeMessage)), decodeAgentMessage, hello);
    listen(adaptProtocol1(endpoint, connectionWith<object>(JSON.stringify)), decodeProtocol1, hello);
  });
  let unansweredPings = 0;
  const keepAlive = setInterval(() => {
    if (++unansweredPings * PING_EVERY_MS > PONG_WITHIN_MS || !isStillValid()) socket.terminate();
    else socket.ping();
  }, PING_EVERY_MS);

  socket.on('pong', () => (unansweredPings = 0));
  socket.on('ping', () => isStillValid() || socket.terminate());
  // ws closes the socket itself after an error, with a code that names it.
  socket.on('error', () => {});
  socket.on('close', () => clearInterval(keepAlive));
}
