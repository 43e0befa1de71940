import { isHostName, nameSchema, principalSchema, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
import { mayRunSite } from '../auth/principal.ts';
import type { TokenRecord } from '../store/token-store.ts';
import { audit, type Session } from './session.ts';
import { operatorOnly, router } from './trpc.ts';

const YEAR_MS = 365 * 86_400_000;

const createInput = principalSchema
  .extend({
    person: nameSchema.regex(/^\P{Cc}+$/u, 'a name cannot be empty, or hold control characters'),
    expiresInMs: z
      .int()
      .min(1)
      .max(100 * YEAR_MS)
      .optional(),
  })
  .refine(
    ({ person, role }) => role !== 'agent' || isHostName(person),
    "an agent's token is named after its one host",
  )
  .refine(
    (input) => input.role === 'agent' || input.mayRunSite === undefined,
    "site rights are a choice only for an agent's token",
  );

const shown = (record: TokenRecord): TokenRecord => ({ ...record, mayRunSite: mayRunSite(record) });

async function create(
  session: Session,
  { expiresInMs, ...principal }: z.infer<typeof createInput>,
): Promise<TokenRecord & { token: string }> {
  const { tokens } = session.hub.store;
  const token = await tokens.create(principal, { expiresInMs });
  const record = tokens.recordOf(token);
  if (!record) throw new RankwatchError('unavailable', 'the token was not stored');
  await audit(session, `create token ${record.id}`);
  return { ...shown(record), token };
}

async function revoke(session: Session, id: number): Promise<TokenRecord> {
  const record = session.hub.store.tokens.revoke(id);
  // The hub tries again every few seconds, and logs why it cannot.
  await session.hub.store.flush().catch(() => {});
  await audit(session, `revoke token ${id}`);
  return shown(record);
}

async function endSessions(session: Session, name: string): Promise<{ ended: number }> {
  const ended = session.hub.store.tokens.sessions.end(({ person }) => person === name);
  await session.hub.store.flush().catch(() => {});
  return { ended };
}

const managing = operatorOnly('manage tokens');

export const tokensRouter = router({
  create: managing
    .meta({ about: 'Creates a token. Returns its record, and the secret in `token`. Audited.' })
    .input(createInput)
    .mutation(({ ctx, input }) => create(ctx, input)),
  list: managing
    .meta({ about: 'The tokens, without their secrets.' })
    .query(({ ctx }) => ctx.hub.store.tokens.list().map(shown)),
  endSessions: managing
    .meta({ about: 'Signs a person out everywhere. Returns how many sessions `ended`.' })
    .input(z.object({ person: nameSchema }))
    .mutation(({ ctx, input }) => endSessions(ctx, input.person)),
  revoke: managing
    .meta({ about: 'Revokes the token with this number. Returns its record. Audited.' })
    .input(z.object({ id: z.int() }))
    .mutation(({ ctx, input }) => revoke(ctx, input.id)),
});
