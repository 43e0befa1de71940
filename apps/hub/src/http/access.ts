/** Who may call the hub, and how often. */
import rateLimit, { normalizeIP } from '@fastify/rate-limit';
import { formatCount } from '@rankwatch/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { TokenStore } from '../store/token-store.ts';

declare module 'fastify' {
  interface FastifyRequest {
    /** Empty where none was given. */
    token: string;
  }
}

/** In a minute. A command that follows a run makes 600 requests, and an agent one each time it connects. */
export const RATE_LIMITS = { perToken: 120_000, failuresPerAddress: 600, signInsPerCaller: 600 };

const JOIN_ROUTES = new Set<string | undefined>(['/enrol', '/whoami']);

/** A connection to the portal's unix socket has none. */
export const addressOf = ({ socket }: FastifyRequest): string => normalizeIP(socket.remoteAddress ?? '');

/** Counts a call, and resolves to a sentence if it is over its limit. */
export type Limiter = (request: FastifyRequest) => Promise<string | undefined>;

/** A valid token never counts against its address, so nobody can lock out those behind the same proxy. */
export async function createLimiter(
  app: FastifyInstance,
  tokens: TokenStore,
  limits = RATE_LIMITS,
): Promise<Limiter> {
  await app.register(rateLimit, { global: false, timeWindow: 60_000 });
  const byToken = app.createRateLimit({ max: limits.perToken, keyGenerator: ({ token }) => token });
  const byAddress = app.createRateLimit({ max: limits.failuresPerAddress, keyGenerator: addressOf });
  return async (request) => {
    const isValid = tokens.verify(request.token) !== undefined;
    const count = await (isValid ? byToken : byAddress)(request);
    if (count.isAllowed || !count.isExceeded) return undefined;
    const what = isValid ? 'requests a minute for one token' : 'failed sign-ins a minute from one address';
    return `The hub's limit is ${formatCount(count.max)} ${what}. Try again in ${count.ttlInSeconds} s.`;
  };
}

/** Before routing within tRPC, so that a stranger learns nothing, not even which procedures exist. Errors are in its form. */
export function requireToken(api: FastifyInstance, tokens: TokenStore, limiter: Limiter): void {
  api.addHook('onRequest', async (request, reply) => {
    const excess = await limiter(request);
    const role = excess ? undefined : tokens.verify(request.token)?.role;
    if (role === 'join' && !JOIN_ROUTES.has(request.routeOptions.url))
      return reply.code(403).send({
        error: { message: ONLY_ENROLS, code: -32003, data: { code: 'FORBIDDEN', httpStatus: 403 } },
      });
    if (role) return undefined;
    const error = excess
      ? { message: excess, code: -32029, data: { code: 'TOO_MANY_REQUESTS', httpStatus: 429 } }
      : { message: BAD_TOKEN, code: -32001, data: { code: 'UNAUTHORIZED', httpStatus: 401 } };
    const headers = excess ? { 'retry-after': 60 } : { 'www-authenticate': 'Bearer' };
    return reply.code(error.data.httpStatus).headers(headers).send({ error });
  });
}

export const BAD_TOKEN = 'The token is missing, unknown, expired or revoked.';
export const ONLY_ENROLS = 'A join token can only enrol a host.';
