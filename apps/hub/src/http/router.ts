import { benchRequestSchema, launchOf, launchRequestSchema, type LaunchRequest } from '@rankwatch/core';
import * as z from 'zod';
import { maySee } from '../auth/principal.ts';
import { benchRouter } from './bench-router.ts';
import { clusterRouter } from './cluster-router.ts';
import { fleetRouter } from './fleet-router.ts';
import { notificationsRouter } from './notifications-router.ts';
import { runsRouter } from './runs-router.ts';
import { findRun, runInput } from './session.ts';
import { siteRouter } from './site-router.ts';
import { sourceRouter } from './source-router.ts';
import { stacksRouter } from './stacks-router.ts';
import { sweepsRouter } from './sweeps-router.ts';
import { tokensRouter } from './tokens-router.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';
import { usageRouter } from './usage-router.ts';
import { viewsRouter } from './views-router.ts';

/** The hub's API. Scripts depend on these names and shapes: add to them, rename nothing. */
export const appRouter = router({
  session: router({
    whoami: signedIn.meta({ about: "The token's `person` and `role`." }).query(({ ctx }) => ctx.principal),
  }),
  agents: router({
    list: signedIn
      .meta({ about: 'The connected agents.' })
      .query(({ ctx: { hub, principal } }) =>
        hub.fleet.agents().filter((agent) => maySee(principal, agent.person)),
      ),
  }),
  fleet: fleetRouter,
  site: siteRouter,
  tokens: tokensRouter,
  bench: benchRouter,
  stacks: stacksRouter,
  source: sourceRouter,
  jobs: router({
    launch: operatorOnly('launch jobs')
      .meta({
        about:
          "Has an agent or Slurm run a `command`, or Slurm a `benchmark`, like `rankwatch launch`. Returns the run's `id`. Audited.",
        input: launchRequestSchema.extend({
          benchmark: benchRequestSchema.meta({ title: 'as for `bench.launch`' }).optional(),
        }),
      })
      .input(z.custom<LaunchRequest>())
      .mutation(async ({ ctx, input }) => ({ id: await ctx.hub.launchCommand(input, ctx.principal.person) })),
    get: signedIn
      .meta({
        about:
          'What was launched (`spec`), and by the agent of which `host`. Null for a run that was not launched.',
      })
      .input(runInput)
      .query(async ({ ctx, input }) => launchOf(await findRun(ctx, input.id))),
  }),
  runs: runsRouter,
  views: viewsRouter,
  cluster: clusterRouter,
  usage: usageRouter,
  notifications: notificationsRouter,
  sweeps: sweepsRouter,
});

export type AppRouter = typeof appRouter;
