/** The routes that need no token: those that give a session, and the one that ends it. */
import { formatCount, limits, type SignInMethods } from '@rankwatch/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import * as z from 'zod';
import type { Hub } from '../hub.ts';
import { addressOf } from './access.ts';
import { answerErrorsPlainly } from './plain-errors.ts';
import { presentedToken } from './request-checks.ts';
import { described } from './route-info.ts';
import type { SignIn } from './sign-in.ts';

const finishInput = z.object({ query: z.string(), verifier: z.string().regex(/^[\w-]{43}$/) });

const ROUTES = {
  methods: described({
    role: 'None',
    about:
      'The ways to sign in: `oidc` and `portal`, each null if it is not offered, and the `command` that started the hub.',
  }),
  portal: described({
    role: 'None',
    about: "Signs in the user that the portal's header names. Returns `token` and `expiresAt`.",
  }),
  start: described({
    role: 'None',
    about: "Begins a sign-in with OpenID Connect. Returns the provider's `url`, and a `verifier`.",
  }),
  finish: described({
    role: 'None',
    about: 'Finishes it with the `query` that the provider sent back. Returns `token` and `expiresAt`.',
    input: finishInput,
  }),
  signOut: described({ role: "A session's", about: 'Ends that session. Returns `{}`.' }),
};

export async function serveSignIn(
  routes: FastifyInstance,
  hub: Hub,
  signIn: SignIn,
  { perMinute, command }: { perMinute: number; command: SignInMethods['command'] },
): Promise<void> {
  answerErrorsPlainly(routes, hub.log);
  // All who come through a proxy have its address, and one of them must not use up the limit of the rest.
  const callerOf = (request: FastifyRequest): string =>
    signIn.portalUser(request.raw)?.person ??
    `${addressOf(request)}:${String(request.headers['x-forwarded-for']).split(',').at(-1)?.slice(0, limits.nameLength)}`;
  const countCall = routes.createRateLimit({ max: perMinute, keyGenerator: callerOf });
  routes.addHook('onRequest', async (request, reply) => {
    reply.header('cache-control', 'no-store');
    if (!request.routeOptions.url?.startsWith('/sign-in/') || request.method !== 'POST') return undefined;
    const count = await countCall(request);
    if (count.isAllowed || !count.isExceeded) return undefined;
    const error = `The hub's limit is ${formatCount(count.max)} steps of signing in a minute. Try again in ${count.ttlInSeconds} s.`;
    return reply.code(429).header('retry-after', count.ttlInSeconds).send({ error });
  });

  routes.get('/sign-in/methods', ROUTES.methods, ({ raw }): SignInMethods => ({
    ...signIn.methodsFor(raw),
    command,
  }));
  routes.post('/sign-in/portal', ROUTES.portal, ({ raw }) => signIn.byPortal(raw));
  routes.post('/sign-in/oidc/start', ROUTES.start, ({ headers }) => signIn.startOidc(headers.origin));
  routes.post('/sign-in/oidc/finish', ROUTES.finish, ({ body }) => {
    const { query, verifier } = finishInput.parse(body);
    return signIn.finishOidc(query, verifier);
  });
  // A token that is no session stays valid: scripts may be using it.
  routes.post('/sign-out', ROUTES.signOut, async ({ headers }) => {
    const { sessions } = hub.store.tokens;
    const own = sessions.recordOf(presentedToken(headers));
    // The hub tries again every few seconds, and logs why it cannot.
    if (own && sessions.end((each) => each === own) > 0) await hub.store.flush().catch(() => {});
    return {};
  });
}
