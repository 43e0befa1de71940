import { initTRPC, TRPCError } from '@trpc/server';
import { z } from 'zod';
import type { Hub } from '../hub.ts';
import type { Principal } from '../auth/principal.ts';

export interface Context {
  hub: Hub;
  token: string | undefined;
  /** Bytes that this client has not taken yet. */
  backlogBytes: () => number;
}

const trpc = initTRPC.context<Context>().create({
  // Keeps stack traces, with their paths, out of responses.
  isDev: false,
  errorFormatter: ({ shape, error }) =>
    error.cause instanceof z.ZodError ? { ...shape, message: z.prettifyError(error.cause) } : shape,
});

/** Asked again for every update of a subscription, so that revoking a token ends them too. */
export function principalOf({ hub, token }: Context): Principal {
  const principal = token === undefined ? undefined : hub.store.tokens.verify(token);
  if (!principal)
    throw new TRPCError({ code: 'UNAUTHORIZED', message: 'The token is missing, unknown or revoked.' });
  if (principal.role === 'agent') {
    throw new TRPCError({ code: 'FORBIDDEN', message: 'An agent token cannot sign in.' });
  }
  return principal;
}

export const { router } = trpc;
export const signedIn = trpc.procedure.use(({ ctx, next }) => next({ ctx: { principal: principalOf(ctx) } }));
