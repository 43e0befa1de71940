import { RankwatchError, type ErrorCode } from '@rankwatch/core';
import { initTRPC, TRPCError, type TRPC_ERROR_CODE_KEY } from '@trpc/server';
import * as z from 'zod';
import type { Hub } from '../hub.ts';
import type { Principal } from '../auth/principal.ts';
import { BAD_TOKEN, ONLY_ENROLS } from './access.ts';

export interface Context {
  hub: Hub;
  token: string;
  /** Bytes that this client has not taken yet. */
  backlogBytes: () => number;
  /** For a websocket, whose calls pass no HTTP hook. Resolves to a sentence if this one is over a limit. */
  countCall?: () => Promise<string | undefined>;
}

/** On one line, since a terminal and a page show a message as one. */
const describeIssues = ({ issues }: z.ZodError): string =>
  issues
    .map(({ path, message }) => (path.length > 0 ? `${z.core.toDotPath(path)}: ${message}` : message))
    .join('; ');

/** Who may call a procedure, as docs/api.md names them. */
export const ROLES = {
  any: "Any user, viewer or operator. A user sees only their own runs. An agent's or a join token cannot call procedures.",
  viewer: 'A viewer or an operator',
  owner: "The run's owner, or an operator",
  'owner only': "The run's owner, and nobody else",
  operator: 'An operator',
};

/** What docs/api.md says of a procedure. */
interface Meta {
  role?: keyof typeof ROLES;
  /** What it does and returns. */
  about?: string;
  /** For a procedure that checks its input itself. */
  input?: z.ZodType;
}

const trpc = initTRPC
  .context<Context>()
  .meta<Meta>()
  .create({
    // Keeps stack traces, with their paths, out of responses.
    isDev: false,
    errorFormatter: ({ shape, error }) =>
      error.cause instanceof z.ZodError ? { ...shape, message: describeIssues(error.cause) } : shape,
  });

/** Asked again for every update of a subscription, so that it ends with its token. */
export function principalOf({ hub, token }: Context): Principal {
  const principal = hub.store.tokens.verify(token);
  if (!principal) throw new TRPCError({ code: 'UNAUTHORIZED', message: BAD_TOKEN });
  if (principal.role === 'agent') {
    throw new TRPCError({ code: 'FORBIDDEN', message: 'An agent token cannot sign in.' });
  }
  if (principal.role === 'join') throw new TRPCError({ code: 'FORBIDDEN', message: ONLY_ENROLS });
  return principal;
}

export const { router } = trpc;

const CODES: Record<ErrorCode, TRPC_ERROR_CODE_KEY> = {
  usage: 'BAD_REQUEST',
  malformed: 'UNPROCESSABLE_CONTENT',
  forbidden: 'FORBIDDEN',
  'not-found': 'NOT_FOUND',
  busy: 'CONFLICT',
  unavailable: 'CONFLICT',
};

/** For a subscription, whose errors pass no middleware. */
export async function withCodes<Result>(work: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof RankwatchError
      ? new TRPCError({ code: CODES[error.code], message: error.message })
      : error;
  }
}

export const signedIn = trpc.procedure.meta({ role: 'any' }).use(async ({ ctx, type, next }) => {
  const excess = await ctx.countCall?.();
  if (excess) throw new TRPCError({ code: 'TOO_MANY_REQUESTS', message: excess });
  if (type === 'query') await ctx.hub.quotaOf(principalOf(ctx)).views.turn();
  const result = await next({ ctx: { principal: principalOf(ctx) } });
  const cause = result.ok ? undefined : result.error.cause;
  if (cause instanceof RankwatchError)
    throw new TRPCError({ code: CODES[cause.code], message: cause.message });
  return result;
});

/** `what` ends the sentence "A viewer cannot". */
export const operatorOnly = (what: string): typeof signedIn =>
  signedIn.meta({ role: 'operator' }).use(({ ctx: { principal }, next }) => {
    if (principal.role !== 'operator')
      throw new TRPCError({ code: 'FORBIDDEN', message: `A ${principal.role} cannot ${what}.` });
    return next();
  });
