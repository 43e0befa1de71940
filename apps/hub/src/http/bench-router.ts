import {
  benchOf,
  benchResult,
  completeSpec,
  engineRunOf,
  requireDrillCanStrike,
  specOnCore,
  crossCheckSideOf,
  RankwatchError,
  type BenchRequest,
  type BenchResult,
  type StepState,
} from '@rankwatch/core';
import * as z from 'zod';
import { followStep } from './follow-step.ts';
import { findMoment, momentInput } from './session.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

function resultOf({ run }: StepState): BenchResult {
  const bench = benchOf(run);
  if (bench) return benchResult(run, bench);
  throw new RankwatchError('not-found', `Run ${run.meta.id} is not a benchmark.`);
}

export const benchRouter = router({
  hosts: signedIn.query(({ ctx }) => [...ctx.hub.fleet.hosts.agents().keys()].toSorted()),
  // The launcher checks the request itself, and names the cause in the words that the command line has.
  launch: operatorOnly('launch benchmarks')
    .input(z.custom<BenchRequest>())
    .mutation(async ({ ctx, input }) => {
      requireDrillCanStrike(completeSpec(input));
      return { id: await ctx.hub.launchBenchmark(input, ctx.principal.person) };
    }),
  /** Runs on the core what that run has run on MPI. */
  compare: operatorOnly('launch benchmarks')
    .input(momentInput.pick({ id: true }))
    .mutation(async ({ ctx, input }) => {
      const result = resultOf(await findMoment(ctx, input));
      return {
        id: await ctx.hub.launchBenchmark(specOnCore(result), ctx.principal.person, {
          onMpi: engineRunOf(result),
        }),
      };
    }),
  result: signedIn.input(momentInput).query(async ({ ctx, input }) => resultOf(await findMoment(ctx, input))),
  crossCheckSide: signedIn.input(momentInput).subscription((call) => followStep(call, crossCheckSideOf)),
  follow: signedIn.input(momentInput).subscription((call) => followStep(call, resultOf)),
});
