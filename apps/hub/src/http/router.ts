import {
  limits,
  mayStop,
  markdownReport,
  rankRows,
  rankSchema,
  rankView,
  reportOf,
  runView,
  type JobRequest,
  type RankView,
  type RunListing,
} from '@rankwatch/core';
import { TRPCError } from '@trpc/server';
import { z } from 'zod';
import { maySee, seesEveryRun } from '../auth/principal.ts';
import type { LiveRun } from '../runs/live-run.ts';
import { packRecording } from '../store/recording-file.ts';
import { benchRouter } from './bench-router.ts';
import { fleetRouter } from './fleet-router.ts';
import { follow } from './follow.ts';
import { audit, findRun, runInput, type Session } from './session.ts';
import { stacksRouter } from './stacks-router.ts';
import { tokensRouter } from './tokens-router.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

const rankInput = runInput.extend({ rank: rankSchema });
const ranksInput = runInput.extend({ ranks: z.array(rankSchema).max(limits.focusedRanks) });
const listInput = z
  .object({ limit: z.int().min(1).max(limits.listedRuns).default(100), before: z.number().optional() })
  .prefault({});

function findRank(session: Session, { id, rank }: z.infer<typeof rankInput>): RankView {
  const view = rankView(findRun(session, id), rank);
  if (view) return view;
  throw new TRPCError({ code: 'NOT_FOUND', message: `Run ${id} has no rank ${rank}.` });
}

function listRuns({ hub, principal }: Session, page: z.infer<typeof listInput>): RunListing[] {
  return hub.runs.list({ ...page, owner: seesEveryRun(principal) ? null : principal.person });
}

function stopRun(session: Session, id: string): void {
  const { hub, principal } = session;
  const run = findRun(session, id);
  if (!mayStop(principal, run.owner)) {
    throw new TRPCError({ code: 'FORBIDDEN', message: `A ${principal.role} cannot stop this run.` });
  }
  if (run.end) throw new TRPCError({ code: 'CONFLICT', message: `Run ${id} has already ended.` });
  audit(session, 'stop', id);
  if (!hub.runs.live(id)?.requestStop(principal.person)) {
    throw new TRPCError({
      code: 'CONFLICT',
      message: `No agent of run ${id} is connected, so nothing can stop it.`,
    });
  }
}

/** Has the agents send a rank's tables for as long as it is followed, also across their reconnections. */
async function* followRank(
  session: Session,
  input: z.infer<typeof rankInput>,
  signal: AbortSignal | undefined,
): AsyncGenerator<RankView, void> {
  const focus: { run?: LiveRun | undefined; release?: (() => void) | undefined } = {};
  try {
    yield* follow(session, signal, () => {
      const view = findRank(session, input);
      const run = session.hub.runs.live(input.id);
      if (run !== focus.run) {
        focus.release?.();
        Object.assign(focus, { run, release: run?.links.focus(input.rank) });
      }
      return view;
    });
  } finally {
    focus.release?.();
  }
}

/** The hub's API. Scripts depend on these names and shapes: add to them, rename nothing. */
export const appRouter = router({
  session: router({
    whoami: signedIn.query(({ ctx }) => ctx.principal),
  }),
  agents: router({
    list: signedIn.query(({ ctx: { hub, principal } }) =>
      hub.fleet.agents().filter((agent) => maySee(principal, agent.person)),
    ),
  }),
  fleet: fleetRouter,
  tokens: tokensRouter,
  bench: benchRouter,
  stacks: stacksRouter,
  jobs: router({
    launch: operatorOnly('launch jobs')
      .input(z.custom<JobRequest>())
      .mutation(async ({ ctx, input }) => ({ id: await ctx.hub.launchJob(input, ctx.principal.person) })),
    get: signedIn.input(runInput).query(({ ctx, input }) => findRun(ctx, input.id).job),
  }),
  runs: router({
    list: signedIn.input(listInput).query(({ ctx, input }) => listRuns(ctx, input)),
    get: signedIn.input(runInput).query(({ ctx, input }) => runView(findRun(ctx, input.id))),
    report: signedIn.input(runInput).query(({ ctx, input }) => reportOf(findRun(ctx, input.id))),
    markdown: signedIn.input(runInput).query(({ ctx, input }) => markdownReport(findRun(ctx, input.id))),
    ranks: signedIn
      .input(ranksInput)
      .query(({ ctx, input }) => rankRows(findRun(ctx, input.id), input.ranks)),
    rank: signedIn.input(rankInput).query(({ ctx, input }) => findRank(ctx, input)),
    recording: signedIn
      .input(runInput)
      .query(({ ctx, input }) => ({ base64: packRecording(findRun(ctx, input.id)).toString('base64') })),
    output: signedIn.input(runInput).query(({ ctx, input }) => findRun(ctx, input.id).output),
    stop: signedIn.input(runInput).mutation(({ ctx, input }) => stopRun(ctx, input.id)),

    followList: signedIn
      .input(listInput)
      .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => listRuns(ctx, input))),
    follow: signedIn
      .input(runInput)
      .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => runView(findRun(ctx, input.id)))),
    followActivity: signedIn
      .input(runInput)
      .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => findRun(ctx, input.id).activity)),
    followOutput: signedIn
      .input(runInput)
      .subscription(({ ctx, input, signal }) => follow(ctx, signal, () => findRun(ctx, input.id).output)),
    followRanks: signedIn
      .input(ranksInput)
      .subscription(({ ctx, input, signal }) =>
        follow(ctx, signal, () => rankRows(findRun(ctx, input.id), input.ranks)),
      ),
    followRank: signedIn
      .input(rankInput)
      .subscription(({ ctx, input, signal }) => followRank(ctx, input, signal)),
  }),
});

export type AppRouter = typeof appRouter;
