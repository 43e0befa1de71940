import {
  countSchema,
  isExample,
  limits,
  markdownReport,
  mayStop,
  rankRows,
  rankSchema,
  rankView,
  RankwatchError,
  reportOf,
  runPageView,
  runView,
  textSchema,
  traceOf,
  type RankView,
  type RunState,
  type StepState,
} from '@rankwatch/core';
import * as z from 'zod';
import { isLaunched } from '../runs/orders.ts';
import { packRecording } from '../store/recording-file.ts';
import { followListedRanks, followRank, followStep, stepSource } from './follow-step.ts';
import { followChanges } from './follow.ts';
import { listProcedures } from './list-procedures.ts';
import { audit, findMoment, findRun, momentInput, runInput, stepInput, type Session } from './session.ts';
import { requireSourceAccess } from './source-router.ts';
import { router, signedIn } from './trpc.ts';

/** `stackMs` chooses one of the rank's stacks by its time, and `againstMs` another to compare it with. */
const rankInput = momentInput.extend({
  rank: rankSchema,
  stackMs: countSchema.optional(),
  againstMs: countSchema.optional(),
});
const ranksInput = momentInput.extend({ ranks: z.array(rankSchema).max(limits.focusedRanks) });
const exportInput = runInput.extend({ withSource: z.boolean().default(false) });
const noteInput = runInput.extend({ text: textSchema.trim().min(1, 'a note needs some text') });

function requireRankView(step: StepState, { rank, ...choice }: z.infer<typeof rankInput>): RankView {
  const view = rankView(step, rank, choice);
  if (view) return view;
  throw new RankwatchError('not-found', `Run ${step.run.meta.id} has no rank ${rank}.`);
}

async function findForExport(
  session: Session,
  { id, withSource }: z.infer<typeof exportInput>,
): Promise<RunState> {
  const run = await findRun(session, id);
  if (withSource) requireSourceAccess(session, run);
  return run;
}

async function stopRun(session: Session, id: string): Promise<void> {
  const { hub, principal } = session;
  const run = await findRun(session, id);
  if (!mayStop(principal, run.owner)) {
    throw new RankwatchError('forbidden', `A ${principal.role} cannot stop this run.`);
  }
  if (run.end) throw new RankwatchError('unavailable', `Run ${id} has already ended.`);
  // The agent of a launched run asks for its orders when it comes back. A `watch` that has gone will not.
  if (!isLaunched(run) && !hub.runs.live(id)?.reporters.all.length)
    throw new RankwatchError('unavailable', `No agent of run ${id} is connected, so nothing can stop it.`);
  await Promise.all([hub.orders.stop(run, principal.person), audit(session, 'stop', id)]);
}

/** Whoever may act on a run may say what they found. */
async function addNote(session: Session, { id, text }: z.infer<typeof noteInput>): Promise<void> {
  const { hub, principal } = session;
  const run = await findRun(session, id);
  if (isExample(id)) throw new RankwatchError('forbidden', 'An example takes no notes.');
  if (!mayStop(principal, run.owner))
    throw new RankwatchError('forbidden', `A ${principal.role} cannot add a note to this run.`);
  await hub.runs.addNote(run, { person: principal.person, at: Date.now(), text });
}

export const runsRouter = router({
  ...listProcedures,
  get: signedIn.input(momentInput).query(async ({ ctx, input }) => runView(await findMoment(ctx, input))),
  report: signedIn.input(runInput).query(async ({ ctx, input }) => reportOf(await findRun(ctx, input.id))),
  markdown: signedIn
    .input(exportInput)
    .query(async ({ ctx, input }) => markdownReport(await findForExport(ctx, input), input.withSource)),
  trace: signedIn.input(stepInput).query(async ({ ctx, input }) => traceOf(await findMoment(ctx, input))),
  ranks: signedIn
    .input(ranksInput)
    .query(async ({ ctx, input }) => rankRows(await findMoment(ctx, input), input.ranks)),
  rank: signedIn
    .input(rankInput)
    .query(async ({ ctx, input }) => requireRankView(await findMoment(ctx, input), input)),
  recording: signedIn.input(exportInput).query(async ({ ctx, input }) => ({
    base64: packRecording(await findForExport(ctx, input), input.withSource).toString('base64'),
  })),
  output: signedIn
    .input(momentInput)
    .query(async ({ ctx, input }) => (await findMoment(ctx, input)).run.output),
  examples: signedIn.query(({ ctx }) => ctx.hub.examples.names()),
  note: signedIn.input(noteInput).mutation(({ ctx, input }) => addNote(ctx, input)),
  stop: signedIn.input(runInput).mutation(({ ctx, input }) => stopRun(ctx, input.id)),

  follow: signedIn.input(momentInput).subscription((call) => followStep(call, runView)),
  followPage: signedIn
    .input(momentInput)
    .subscription((call) => followChanges(call, () => stepSource(call, runPageView))),
  followOutput: signedIn.input(momentInput).subscription((call) => followStep(call, ({ run }) => run.output)),
  followRanks: signedIn
    .input(ranksInput)
    .subscription((call) =>
      followListedRanks(call, call.input.ranks, (step) => rankRows(step, call.input.ranks)),
    ),
  followRank: signedIn
    .input(rankInput)
    .subscription((call) => followRank(call, call.input.rank, (step) => requireRankView(step, call.input))),
});
