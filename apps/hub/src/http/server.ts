import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { hostname } from 'node:os';
import { limits, messageOf, portOf, PROTOCOL, RankwatchError } from '@rankwatch/core';
import { fastifyTRPCPlugin, type FastifyTRPCPluginOptions } from '@trpc/server/adapters/fastify';
import Fastify, { type FastifyInstance } from 'fastify';
import { mayRunSite, seesEveryRun } from '../auth/principal.ts';
import type { Hub } from '../hub.ts';
import { acceptBeforeSlices } from '../slices.ts';
import { createLimiter, RATE_LIMITS, requireToken, type Limiter } from './access.ts';
import { tolerateSmallAddressSpace } from './address-space.ts';
import { serveDashboard } from './dashboard-files.ts';
import { foreignReason, presentedToken, withoutBasePath, type Site } from './request-checks.ts';
import { collectRoutes, described, type ServedRoute } from './route-info.ts';
import { appRouter, type AppRouter } from './router.ts';
import { serveSignIn } from './sign-in-routes.ts';
import { SignIn } from './sign-in.ts';
import { serveSiteAccess } from './site-access.ts';
import { enableWebsockets, serveAgents, serveSubscriptions } from './websockets.ts';

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'self'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
};
/** Above a proxy's usual minute, or it would reuse a connection just as the hub closes it. */
const KEEP_ALIVE_MS = 72_000;

/** A site's agents all come back to a restarted hub at once. The kernel allows at most `net.core.somaxconn`. */
const WAITING_CONNECTIONS = 16_384;

const HEALTH_ROUTE = described({ role: 'None', about: '`status` is `ok`, or with 503 `store-failing`.' });
const WHOAMI_ROUTE = described({
  role: "Any, also an agent's or a join token",
  about: "The token's `person`, `role` and `mayRunSite`, and the hub's `protocol` and `oldestProtocol`.",
});
const METRICS_ROUTE = described({
  role: "A viewer's or an operator's",
  about: 'Metrics for Prometheus, as text.',
});

export interface ServeOptions {
  /** 0 picks a free one. */
  port: number;
  /** Loopback, unless given. */
  address?: string | undefined;
  /** The built dashboard. Without it, only the API is served. */
  webFolder?: string | undefined;
  /** In PEM. */
  tls?: { cert: Buffer; key: Buffer } | undefined;
  /** Where a proxy serves the hub. Its path is the base path, unless one is given. */
  publicUrl?: string | undefined;
  basePath?: string | undefined;
  allowedHosts?: string[] | undefined;
  /** The command that started the hub, for the sign-in page to name. */
  command?: 'up' | 'hub' | undefined;
  rateLimits?: Partial<typeof RATE_LIMITS> | undefined;
}

export interface HubServer {
  /** Where it listens, with the base path. */
  readonly url: string;
  readonly port: number;
  readonly routes: readonly ServedRoute[];
  close(): Promise<void>;
}

export async function serveHub(hub: Hub, options: ServeOptions): Promise<HubServer> {
  const { port, address = '127.0.0.1', webFolder, tls } = options;
  const site = describeSite({ ...options, address });
  tolerateSmallAddressSpace();
  const serverOptions = { keepAliveTimeout: KEEP_ALIVE_MS };
  const app = Fastify({
    bodyLimit: limits.requestBytes,
    routerOptions: { maxParamLength: 2000 },
    rewriteUrl: ({ url = '' }) => withoutBasePath(url, site),
    serverFactory: (handler) =>
      tls
        ? createHttpsServer({ ...serverOptions, ...tls }, handler)
        : createHttpServer(serverOptions, handler),
    forceCloseConnections: true,
  });
  const served = collectRoutes(app);
  const signIn = new SignIn(hub, app.server, site.publicOrigin && site.publicOrigin + site.basePath);
  await enableWebsockets(app);
  app.decorateRequest('token', '');
  app.addHook('onRequest', async (request, reply) => {
    request.token = signIn.usableToken(presentedToken(request.headers), request.raw);
    const reason = foreignReason(request.headers, site);
    reply.headers(SECURITY_HEADERS);
    return reason ? reply.code(403).send({ error: reason }) : undefined;
  });
  app.get('/healthz', HEALTH_ROUTE, (_request, reply) =>
    hub.runs.storeProblem === undefined
      ? { status: 'ok' }
      : reply.code(503).send({ status: 'store-failing' }),
  );
  const rateLimits = { ...RATE_LIMITS, ...options.rateLimits };
  const limiter = await createLimiter(app, hub.store.tokens, rateLimits);
  serveSubscriptions(app, hub, limiter, signIn);
  await app.register((routes) =>
    serveSignIn(routes, hub, signIn, {
      perMinute: rateLimits.signInsPerCaller,
      command: options.command ?? null,
    }),
  );
  await app.register((api) => serveApi(api, hub, limiter, options.publicUrl));
  if (webFolder !== undefined) await serveDashboard(app, webFolder, site.basePath);

  acceptBeforeSlices(app.server);
  try {
    await app.listen({ host: address, port, backlog: WAITING_CONNECTIONS });
  } catch (error) {
    const message = `cannot listen on ${address}, port ${port} (${messageOf(error)}); choose another with --port`;
    throw new RankwatchError('unavailable', message, error);
  }
  await signIn.start();
  const name = /^(0\.0\.0\.0|::)$/.test(address)
    ? hostname()
    : address.includes(':')
      ? `[${address}]`
      : address;
  const bound = portOf(app.server);
  return {
    port: bound,
    routes: served,
    url: `${site.scheme}://${name}:${bound}${site.basePath}`,
    close: () => signIn.close().then(() => app.close()),
  };
}

function describeSite({
  address,
  tls,
  publicUrl,
  basePath,
  allowedHosts = [],
}: ServeOptions & { address: string }): Site {
  const proxy = publicUrl === undefined ? undefined : new URL(publicUrl);
  const isLoopbackOnly = /^(localhost|127\.[\d.]+|::1)$/.test(address);
  const own = isLoopbackOnly ? [] : [hostname(), hostname().replace(/\..*/, '')];
  const base = `/${basePath ?? proxy?.pathname ?? ''}`.replace(/\/+/g, '/').replace(/\/$/, '');
  if (
    !/^(\/[\w~-][\w.~-]*)*$/.test(base) ||
    /^\/(agent|assets|edit-sweep|enrol|fleet|healthz|launch|metrics|runs|sign-in|sign-out|start|sweeps|trpc|usage|vouch)$/.test(
      base,
    )
  )
    throw new RankwatchError(
      'usage',
      `the base path ${base} must be letters, digits and _.~-, and no path of the hub's own`,
    );
  return {
    scheme: tls ? 'https' : 'http',
    hostNames: [address, ...own, ...allowedHosts, ...(proxy ? [proxy.hostname] : [])].map((name) =>
      name.toLowerCase(),
    ),
    publicOrigin: proxy?.origin,
    basePath: base,
    isLoopbackOnly,
  };
}

async function serveApi(
  api: FastifyInstance,
  hub: Hub,
  limiter: Limiter,
  publicUrl: string | undefined,
): Promise<void> {
  requireToken(api, hub.store.tokens, limiter);
  serveAgents(api, hub);
  // For any role, so that an agent's token can be checked too.
  api.get('/whoami', WHOAMI_ROUTE, (request) => {
    const principal = hub.store.tokens.verify(request.token);
    return {
      ...principal,
      mayRunSite: principal !== undefined && mayRunSite(principal),
      protocol: PROTOCOL.newest,
      oldestProtocol: PROTOCOL.oldest,
    };
  });
  await api.register((routes) => serveSiteAccess(routes, hub, publicUrl));
  api.get('/metrics', METRICS_ROUTE, async (request, reply) => {
    const principal = hub.store.tokens.verify(request.token);
    if (!principal || !seesEveryRun(principal))
      return reply.code(403).send({ error: 'Metrics are for viewers and operators.' });
    const { METRICS_TYPE, metricsText } = await import('./metrics.ts');
    return reply.type(METRICS_TYPE).send(await metricsText(hub));
  });
  const trpcOptions: FastifyTRPCPluginOptions<AppRouter>['trpcOptions'] = {
    router: appRouter,
    createContext: ({ req, res }) => ({ hub, token: req.token, backlogBytes: () => res.raw.writableLength }),
  };
  await api.register(fastifyTRPCPlugin, { prefix: '/trpc', trpcOptions });
}
