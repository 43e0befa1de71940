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
} from '@rankwatch/core';
import * as z from 'zod';
import { follow } from './follow.ts';
import { findMoment, momentInput, type Session } from './session.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

async function findResult(session: Session, input: z.infer<typeof momentInput>): Promise<BenchResult> {
  const { run } = await findMoment(session, input);
  const bench = benchOf(run);
  if (bench) return benchResult(run, bench);
  throw new RankwatchError('not-found', `Run ${input.id} is not a benchmark.`);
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
      const result = await findResult(ctx, input);
      return {
        id: await ctx.hub.launchBenchmark(specOnCore(result), ctx.principal.person, {
          onMpi: engineRunOf(result),
        }),
      };
    }),
  result: signedIn.input(momentInput).query(({ ctx, input }) => findResult(ctx, input)),
  crossCheckSide: signedIn
    .input(momentInput)
    .subscription(({ ctx, input, signal }) =>
      follow(ctx, signal, async () => crossCheckSideOf(await findMoment(ctx, input))),
    ),
  follow: signedIn
    .input(momentInput)
    .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => findResult(ctx, input))),
});
