/** What docs/api.md says of a plain HTTP route. Each route has it in its `config`. */
import type { FastifyInstance } from 'fastify';
import type * as z from 'zod';

export interface RouteInfo {
  /** Whose token it takes. */
  role: string;
  /** What it does and returns. */
  about: string;
  input?: z.ZodType;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    info?: RouteInfo;
  }
}

export interface ServedRoute {
  method: string;
  url: string;
  info: RouteInfo | undefined;
}

export const described = (info: RouteInfo): { config: { info: RouteInfo } } => ({ config: { info } });

/** The list grows with every route that is added from now on. */
export function collectRoutes(app: FastifyInstance): ServedRoute[] {
  const routes: ServedRoute[] = [];
  app.addHook('onRoute', ({ method, url, config }) => {
    if (method !== 'HEAD') routes.push({ method: [method].flat().join(), url, info: config?.info });
  });
  return routes;
}
