import { benchResult, type BenchRequest, type BenchResult } from '@rankwatch/core';
import { TRPCError } from '@trpc/server';
import { z } from 'zod';
import { follow } from './follow.ts';
import { findRun, runInput, type Session } from './session.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

function findResult(session: Session, id: string): BenchResult {
  const run = findRun(session, id);
  if (run.bench) return benchResult(run, run.bench);
  throw new TRPCError({ code: 'NOT_FOUND', message: `Run ${id} is not a benchmark.` });
}

export const benchRouter = router({
  hosts: signedIn.query(({ ctx }) => [...ctx.hub.fleet.hosts.agents().keys()].toSorted()),
  // The launcher checks the request itself, and names the cause in the words that the command line has.
  launch: operatorOnly('launch benchmarks')
    .input(z.custom<BenchRequest>())
    .mutation(async ({ ctx, input }) => ({ id: await ctx.hub.launchBenchmark(input, ctx.principal.person) })),
  result: signedIn.input(runInput).query(({ ctx, input }) => findResult(ctx, input.id)),
  follow: signedIn
    .input(runInput)
    .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => findResult(ctx, input.id))),
});
