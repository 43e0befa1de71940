import {
  benchOf,
  benchRequestSchema,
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
  hosts: signedIn
    .meta({ about: 'The names of the hosts that can run benchmarks.' })
    .query(({ ctx }) => [...ctx.hub.fleet.hosts.agents().keys()].toSorted()),
  // The launcher checks the request itself, and names the cause in the words that the command line has.
  launch: operatorOnly('launch benchmarks')
    .meta({
      about:
        "Starts a benchmark, like `rankwatch bench`. A result's `spec` is a valid input. Returns the run's `id`. Audited.",
      input: benchRequestSchema,
    })
    .input(z.custom<BenchRequest>())
    .mutation(async ({ ctx, input }) => {
      requireDrillCanStrike(completeSpec(input));
      return { id: await ctx.hub.launchBenchmark(input, ctx.principal.person) };
    }),
  compare: operatorOnly('launch benchmarks')
    .meta({
      about: "Runs on the core what this ended run has measured on MPI. Returns the new run's `id`. Audited.",
    })
    .input(momentInput.pick({ id: true }))
    .mutation(async ({ ctx, input }) => {
      const result = resultOf(await findMoment(ctx, input));
      return {
        id: await ctx.hub.launchBenchmark(specOnCore(result), ctx.principal.person, {
          onMpi: engineRunOf(result),
        }),
      };
    }),
  result: signedIn
    .meta({ about: 'The result, as `bench --json` prints it.' })
    .input(momentInput)
    .query(async ({ ctx, input }) => resultOf(await findMoment(ctx, input))),
  crossCheckSide: signedIn
    .meta({ about: 'Follows what this run contributes to a cross-check of a job against a benchmark.' })
    .input(momentInput)
    .subscription((call) => followStep(call, crossCheckSideOf)),
  follow: signedIn
    .meta({ about: 'Follows `bench.result`.' })
    .input(momentInput)
    .subscription((call) => followStep(call, resultOf)),
});
