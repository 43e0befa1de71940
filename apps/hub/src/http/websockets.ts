import { STATUS_CODES, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { AGENT_PATH, limits, type Endpoint } from '@rankwatch/core';
import { applyWSSHandler } from '@trpc/server/adapters/ws';
import { WebSocketServer, type WebSocket } from 'ws';
import type { Hub } from '../hub.ts';
import { bearerToken, foreignReason } from './request-checks.ts';
import { appRouter } from './router.ts';

const PING_EVERY_MS = 10_000;
const PONG_WITHIN_MS = 30_000;

/** Serves agents at /agent and subscriptions at /trpc. Returns a function that drops them all. */
export function serveWebsockets(server: Server, hub: Hub): () => void {
  const agents = new WebSocketServer({ noServer: true, maxPayload: limits.frameBytes });
  const browsers = new WebSocketServer({ noServer: true, maxPayload: limits.requestBytes });

  // A browser cannot set a header on a websocket, so its token comes in the first message.
  applyWSSHandler({
    wss: browsers,
    router: appRouter,
    keepAlive: { enabled: true, pingMs: PING_EVERY_MS, pongWaitMs: PONG_WITHIN_MS },
    createContext: ({ req, res, info }) => ({
      hub,
      token: info.connectionParams?.['token'] ?? bearerToken(req.headers),
      backlogBytes: () => res.bufferedAmount,
    }),
  });

  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    const [route] = (request.url ?? '').split('?');
    const token = bearerToken(request.headers) ?? '';
    const principal = hub.store.tokens.verify(token);
    if (foreignReason(request.headers)) {
      refuse(socket, 403);
    } else if (route === '/trpc') {
      browsers.handleUpgrade(request, socket, head, (browser) =>
        browsers.emit('connection', browser, request),
      );
    } else if (route !== AGENT_PATH) {
      refuse(socket, 404);
    } else if (principal) {
      const isStillValid = (): boolean => hub.store.tokens.verify(token) !== undefined;
      agents.handleUpgrade(request, socket, head, (agent) =>
        bind(agent, hub.agentEndpoint(principal), isStillValid),
      );
    } else {
      refuse(socket, 401);
    }
  });

  return () => {
    for (const client of [...agents.clients, ...browsers.clients]) client.terminate();
  };
}

function refuse(socket: Duplex, status: number): void {
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
}

function bind(socket: WebSocket, endpoint: Endpoint, isStillValid: () => boolean): void {
  const receiver = endpoint({
    send: (frame) => socket.send(frame),
    backlogBytes: () => socket.bufferedAmount,
    close: () => socket.close(),
  });
  let unansweredPings = 0;
  const keepAlive = setInterval(() => {
    if (++unansweredPings * PING_EVERY_MS > PONG_WITHIN_MS || !isStillValid()) socket.terminate();
    else socket.ping();
  }, PING_EVERY_MS);

  socket.on('pong', () => (unansweredPings = 0));
  socket.on('message', (frame: Buffer) => receiver.receive(frame));
  // ws closes the socket itself after an error, with a code that names it.
  socket.on('error', () => {});
  socket.on('close', () => {
    clearInterval(keepAlive);
    receiver.closed();
  });
}
