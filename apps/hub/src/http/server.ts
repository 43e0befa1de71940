import fastifyStatic from '@fastify/static';
import { limits, messageOf, RankwatchError } from '@rankwatch/core';
import { fastifyTRPCPlugin, type FastifyTRPCPluginOptions } from '@trpc/server/adapters/fastify';
import Fastify, { type FastifyInstance } from 'fastify';
import type { Hub } from '../hub.ts';
import { bearerToken, foreignReason } from './request-checks.ts';
import { appRouter, type AppRouter } from './router.ts';
import { serveWebsockets } from './websockets.ts';

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};

export interface ServeOptions {
  /** 0 picks a free one. */
  port: number;
  /** The built dashboard. Without it, only the API is served. */
  webFolder?: string | undefined;
}

export interface HubServer {
  readonly url: string;
  close(): Promise<void>;
}

/** Serves a hub on loopback. */
export async function serveHub(hub: Hub, { port, webFolder }: ServeOptions): Promise<HubServer> {
  const app = Fastify({
    bodyLimit: limits.requestBytes,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 2000 },
  });
  app.addHook('onRequest', async (request, reply) => {
    const reason = foreignReason(request.headers);
    reply.headers(SECURITY_HEADERS);
    return reason ? reply.code(403).send({ error: reason }) : undefined;
  });
  app.get('/healthz', () => ({ status: 'ok' }));
  await app.register((api) => serveApi(api, hub));
  if (webFolder !== undefined) await serveDashboard(app, webFolder);
  const dropWebsockets = serveWebsockets(app.server, hub);

  try {
    const url = await app.listen({ host: '127.0.0.1', port });
    return {
      url,
      async close() {
        dropWebsockets();
        await app.close();
      },
    };
  } catch (error) {
    const message = `cannot listen on port ${port} (${messageOf(error)}); choose another with --port`;
    throw new RankwatchError('unavailable', message, error);
  }
}

async function serveApi(api: FastifyInstance, hub: Hub): Promise<void> {
  // Before routing within tRPC, so that a stranger learns nothing, not even which procedures exist.
  api.addHook('onRequest', async (request, reply) => {
    if (hub.store.tokens.verify(bearerToken(request.headers) ?? '')) return undefined;
    const message = 'The token is missing, unknown or revoked.';
    const error = { message, code: -32001, data: { code: 'UNAUTHORIZED', httpStatus: 401 } };
    return reply.code(401).header('www-authenticate', 'Bearer').send({ error });
  });
  const trpcOptions: FastifyTRPCPluginOptions<AppRouter>['trpcOptions'] = {
    router: appRouter,
    createContext: ({ req, res }) => ({
      hub,
      token: bearerToken(req.headers),
      backlogBytes: () => res.raw.writableLength,
    }),
  };
  await api.register(fastifyTRPCPlugin, { prefix: '/trpc', trpcOptions });
}

async function serveDashboard(app: FastifyInstance, root: string): Promise<void> {
  await app.register(fastifyStatic, { root });
  // The dashboard routes its own pages.
  app.setNotFoundHandler((request, reply) =>
    request.method === 'GET' && request.headers.accept?.includes('text/html')
      ? reply.sendFile('index.html')
      : reply.code(404).send({ error: 'Not found.' }),
  );
}
