import type { Endpoint } from '@rankwatch/core';
import type { WebSocket } from 'ws';

export const PING_EVERY_MS = 10_000;
export const PONG_WITHIN_MS = 30_000;

/** Joins an agent's websocket to the hub, for as long as it answers and may speak. */
export function bindAgent(socket: WebSocket, endpoint: Endpoint, isStillValid = (): boolean => true): void {
  const receiver = endpoint({
    send: (frame) => (isStillValid() ? socket.send(frame) : socket.terminate()),
    backlogBytes: () => socket.bufferedAmount,
    close: () => socket.close(),
  });
  let unansweredPings = 0;
  const keepAlive = setInterval(() => {
    if (++unansweredPings * PING_EVERY_MS > PONG_WITHIN_MS || !isStillValid()) socket.terminate();
    else socket.ping();
  }, PING_EVERY_MS);

  socket.on('pong', () => (unansweredPings = 0));
  socket.on('ping', () => isStillValid() || socket.terminate());
  socket.on('message', (frame: Buffer) => (isStillValid() ? receiver.receive(frame) : socket.terminate()));
  // ws closes the socket itself after an error, with a code that names it.
  socket.on('error', () => {});
  socket.on('close', () => {
    clearInterval(keepAlive);
    receiver.closed();
  });
}
