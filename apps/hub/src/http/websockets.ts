import { STATUS_CODES, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { AGENT_PATH, limits } from '@rankwatch/core';
import { applyWSSHandler } from '@trpc/server/adapters/ws';
import { WebSocketServer } from 'ws';
import type { Hub } from '../hub.ts';
import type { TokenStore } from '../store/token-store.ts';
import { bindAgent, PING_EVERY_MS, PONG_WITHIN_MS } from './agent-socket.ts';
import { bearerToken, foreignReason, withoutBasePath, type Site } from './request-checks.ts';
import { appRouter } from './router.ts';

/** Serves agents at /agent and subscriptions at /trpc. Returns a function that drops them all. */
export function serveWebsockets(server: Server, hub: Hub, site: Site): () => void {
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
    const [route] = withoutBasePath(request.url ?? '', site).split('?');
    const token = bearerToken(request.headers) ?? '';
    const principal = hub.store.tokens.verify(token);
    if (foreignReason(request.headers, site)) {
      refuse(socket, 403);
    } else if (route === '/trpc') {
      browsers.handleUpgrade(request, socket, head, (browser) =>
        browsers.emit('connection', browser, request),
      );
    } else if (route !== AGENT_PATH) {
      refuse(socket, 404);
    } else if (principal) {
      const isStillValid = watchToken(hub.store.tokens, token);
      agents.handleUpgrade(request, socket, head, (agent) =>
        bindAgent(agent, hub.agentEndpoint(principal), isStillValid),
      );
    } else {
      refuse(socket, 401);
    }
  });

  return () => {
    for (const client of [...agents.clients, ...browsers.clients]) client.terminate();
  };
}

/** Asks the store again only after some token has been revoked. */
function watchToken(tokens: TokenStore, token: string): () => boolean {
  let { revocations } = tokens;
  let isValid = true;
  return () => {
    if (revocations !== tokens.revocations) isValid = tokens.verify(token) !== undefined;
    ({ revocations } = tokens);
    return isValid;
  };
}

function refuse(socket: Duplex, status: number): void {
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);
}
