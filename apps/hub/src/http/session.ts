import { runIdSchema, type RunState } from '@rankwatch/core';
import { TRPCError } from '@trpc/server';
import { z } from 'zod';
import { maySee, type Principal } from '../auth/principal.ts';
import type { Context } from './trpc.ts';

export type Session = Context & { principal: Principal };

export const runInput = z.object({ id: runIdSchema });

/** Somebody else's run looks like no run at all. */
export function findRun({ hub, principal }: Session, id: string): RunState {
  const run = hub.runs.find(id);
  if (run && maySee(principal, run.owner)) return run;
  throw new TRPCError({ code: 'NOT_FOUND', message: `There is no run ${id}.` });
}
