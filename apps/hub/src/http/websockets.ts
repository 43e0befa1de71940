/* oxlint-disable typescript/no-unsafe-class-instance-assignment -- The types of ws declare each class twice, and the plugin's are the CommonJS ones. */
import type { IncomingMessage } from 'node:http';
import websocket from '@fastify/websocket';
import { AGENT_PATH, limits } from '@rankwatch/core';
import { getWSConnectionHandler } from '@trpc/server/adapters/ws';
import type { FastifyInstance } from 'fastify';
import type { Hub } from '../hub.ts';
import { isValid } from '../store/secrets.ts';
import type { Limiter } from './access.ts';
import { bindAgent, PING_EVERY_MS, PONG_WITHIN_MS } from './agent-socket.ts';
import { described } from './route-info.ts';
import { appRouter } from './router.ts';
import type { SignIn } from './sign-in.ts';
import { viewEncoder } from './view-encoder.ts';

const AGENT_ROUTE = described({
  role: "An agent's, a user's or an operator's",
  about: 'The websocket on which agents and `watch` report. It is not for scripts.',
});
const TRPC_ROUTE = described({
  role: 'As the procedure needs',
  about: 'The websocket for subscriptions. A browser gives its token as the connection parameter `token`.',
});

/** Call it before adding hooks: it closes the socket of an upgrade that a later hook refuses. */
export async function enableWebsockets(app: FastifyInstance): Promise<void> {
  await app.register(websocket, {
    options: {
      // The plugin has one server for all routes, and only a peer that has shown a token may send large frames.
      // ws calls this just before it reads the option for that connection.
      verifyClient({ req }: { req: IncomingMessage }) {
        const isAgent = req.url?.split('?')[0] === AGENT_PATH;
        app.websocketServer.options.maxPayload = isAgent ? limits.frameBytes : limits.requestBytes;
        return true;
      },
    },
    // ws closes the socket itself after an error, with a code that names it.
    errorHandler() {},
    preClose: async () => app.websocketServer.clients.forEach((client) => client.terminate()),
  });
}

export function serveAgents(api: FastifyInstance, hub: Hub): void {
  api.get(AGENT_PATH, { websocket: true, ...AGENT_ROUTE }, (socket, { token, raw }) => {
    const [principal, lifetime] = [hub.store.tokens.verify(token), hub.store.tokens.lifetimeOf(token)];
    if (!principal || !lifetime) return socket.terminate();
    bindAgent(socket, {
      stream: raw.socket,
      endpoint: hub.agentEndpoint(principal),
      quota: hub.quotaOf(principal),
      backlog: hub.backlog,
      isStillValid: () => isValid(lifetime),
    });
  });
}

/** A browser cannot set a header on a websocket, so its token comes in the first message, and each call is counted. */
export function serveSubscriptions(app: FastifyInstance, hub: Hub, limiter: Limiter, signIn: SignIn): void {
  app.get('/trpc', { websocket: true, ...TRPC_ROUTE }, (socket, request) =>
    getWSConnectionHandler({
      wss: app.websocketServer,
      router: appRouter,
      experimental_encoder: viewEncoder,
      keepAlive: { enabled: true, pingMs: PING_EVERY_MS, pongWaitMs: PONG_WITHIN_MS },
      createContext({ info }) {
        request.token = signIn.usableToken(info.connectionParams?.['token'] ?? request.token, request.raw);
        return {
          hub,
          token: request.token,
          backlogBytes: () => socket.bufferedAmount,
          countCall: () => limiter(request),
        };
      },
    })(socket, request.raw),
  );
}
