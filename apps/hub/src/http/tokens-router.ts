import { isHostName, nameSchema, principalSchema, RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
import type { TokenRecord } from '../store/token-store.ts';
import type { Session } from './session.ts';
import { operatorOnly, router } from './trpc.ts';

const createInput = principalSchema
  .extend({ person: nameSchema.regex(/^\P{Cc}+$/u, 'a name cannot be empty, or hold control characters') })
  .refine(
    ({ person, role }) => role !== 'agent' || isHostName(person),
    "an agent's token is named after its one host",
  );

function create(
  { hub: { store }, principal }: Session,
  input: z.infer<typeof createInput>,
): TokenRecord & { token: string } {
  const token = store.tokens.create(input);
  const record = store.tokens.recordOf(token);
  if (!record) throw new RankwatchError('unavailable', 'the token was not stored');
  store.audit(principal.person, `create token ${record.id}`, null);
  return { ...record, token };
}

function revoke({ hub: { store }, principal }: Session, id: number): TokenRecord {
  store.tokens.revoke(id);
  const record = store.tokens.list().find((each) => each.id === id);
  if (!record) throw new RankwatchError('not-found', `There is no token ${id}.`);
  store.audit(principal.person, `revoke token ${id}`, null);
  return record;
}

const managing = operatorOnly('manage tokens');

export const tokensRouter = router({
  create: managing.input(createInput).mutation(({ ctx, input }) => create(ctx, input)),
  list: managing.query(({ ctx }) => ctx.hub.store.tokens.list()),
  revoke: managing.input(z.object({ id: z.int() })).mutation(({ ctx, input }) => revoke(ctx, input.id)),
});
