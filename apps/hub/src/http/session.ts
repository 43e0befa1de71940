import { countSchema, messageOf, runAt, runIdSchema, type RunState } from '@rankwatch/core';
import { TRPCError } from '@trpc/server';
import * as z from 'zod';
import { maySee, type Principal } from '../auth/principal.ts';
import type { Context } from './trpc.ts';

export type Session = Context & { principal: Principal };

export const runInput = z.object({ id: runIdSchema });
/** With `atMs`, a view shows the run as it was at that time of its history. */
export const momentInput = runInput.extend({ atMs: countSchema.optional() });

/** Somebody else's run looks like no run at all. */
export function findRun({ hub, principal }: Session, id: string): RunState {
  const run = hub.runs.find(id);
  if (run && maySee(principal, run.owner)) return run;
  const example = hub.examples.find(id);
  if (example) return example;
  throw new TRPCError({ code: 'NOT_FOUND', message: `There is no run ${id}.` });
}

export function findMoment(session: Session, { id, atMs }: z.infer<typeof momentInput>): RunState {
  const run = findRun(session, id);
  return atMs === undefined ? run : runAt(run, atMs);
}

/** A job that burns an allocation must be within reach on a full disk too, so a failure here stops nothing. */
export function audit({ hub, principal }: Session, action: 'stop' | 'stacks', run: string): void {
  try {
    hub.store.audit(principal.person, action, run);
  } catch (error) {
    hub.log(
      `${principal.person}, run ${run}: ${action}, which the audit log cannot take: ${messageOf(error)}`,
    );
  }
}
