import { benchResult, mayLaunch, RankwatchError, type BenchRequest, type BenchResult } from '@rankwatch/core';
import { TRPCError } from '@trpc/server';
import { z } from 'zod';
import { follow } from './follow.ts';
import { findRun, runInput, type Session } from './session.ts';
import { router, signedIn } from './trpc.ts';

function findResult(session: Session, id: string): BenchResult {
  const run = findRun(session, id);
  if (run.bench) return benchResult(run, run.bench);
  throw new TRPCError({ code: 'NOT_FOUND', message: `Run ${id} is not a benchmark.` });
}

async function launch({ hub, principal }: Session, request: unknown): Promise<{ id: string }> {
  if (!mayLaunch(principal)) {
    throw new TRPCError({ code: 'FORBIDDEN', message: `A ${principal.role} cannot launch benchmarks.` });
  }
  try {
    return { id: await hub.launcher.launch(request, principal.person) };
  } catch (error) {
    if (!(error instanceof RankwatchError)) throw error;
    throw new TRPCError({
      code: error.code === 'usage' ? 'BAD_REQUEST' : 'CONFLICT',
      message: error.message,
    });
  }
}

export const benchRouter = router({
  hosts: signedIn.query(({ ctx }) => [...ctx.hub.fleet.benchHosts().keys()].toSorted()),
  // The launcher checks the request itself, and names the cause in the words that the command line has.
  launch: signedIn.input(z.custom<BenchRequest>()).mutation(({ ctx, input }) => launch(ctx, input)),
  result: signedIn.input(runInput).query(({ ctx, input }) => findResult(ctx, input.id)),
  follow: signedIn
    .input(runInput)
    .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => findResult(ctx, input.id))),
});
