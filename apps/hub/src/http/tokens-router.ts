import { isHostName, nameSchema, principalSchema, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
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
  );

async function create(
  session: Session,
  { expiresInMs, ...principal }: z.infer<typeof createInput>,
): Promise<TokenRecord & { token: string }> {
  const { tokens } = session.hub.store;
  const token = await tokens.create(principal, { expiresInMs });
  const record = tokens.recordOf(token);
  if (!record) throw new RankwatchError('unavailable', 'the token was not stored');
  await audit(session, `create token ${record.id}`);
  return { ...record, token };
}

async function revoke(session: Session, id: number): Promise<TokenRecord> {
  const record = session.hub.store.tokens.revoke(id);
  // The hub tries again every few seconds, and logs why it cannot.
  await session.hub.store.flush().catch(() => {});
  await audit(session, `revoke token ${id}`);
  return record;
}

const managing = operatorOnly('manage tokens');

export const tokensRouter = router({
  create: managing.input(createInput).mutation(({ ctx, input }) => create(ctx, input)),
  list: managing.query(({ ctx }) => ctx.hub.store.tokens.list()),
  revoke: managing.input(z.object({ id: z.int() })).mutation(({ ctx, input }) => revoke(ctx, input.id)),
});
