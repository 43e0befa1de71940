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

const rankInput = momentInput.extend({
  rank: rankSchema,
  stackMs: countSchema.optional().describe("Chooses one of the rank's stacks by its time"),
  againstMs: countSchema.optional().describe('Chooses another stack to compare it with'),
});
const ranksInput = momentInput.extend({ ranks: z.array(rankSchema).max(limits.focusedRanks) });
const exportInput = runInput.extend({
  withSource: z
    .boolean()
    .default(false)
    .describe("Includes the source code around each named line. Only the run's owner may ask for it."),
});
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
  get: signedIn
    .meta({ about: "The run's verdict, findings, advisories, steps, hosts and groups of ranks." })
    .input(momentInput)
    .query(async ({ ctx, input }) => runView(await findMoment(ctx, input))),
  report: signedIn
    .meta({ about: 'The JSON report, as `watch --report` writes it.' })
    .input(runInput)
    .query(async ({ ctx, input }) => reportOf(await findRun(ctx, input.id))),
  markdown: signedIn
    .meta({ about: 'The report for a bug tracker, as text.' })
    .input(exportInput)
    .query(async ({ ctx, input }) => markdownReport(await findForExport(ctx, input), input.withSource)),
  trace: signedIn
    .meta({ about: "The step's history as a trace for Perfetto, as text." })
    .input(stepInput)
    .query(async ({ ctx, input }) => traceOf(await findMoment(ctx, input))),
  ranks: signedIn
    .meta({ about: 'The host, state and call of each of these ranks.' })
    .input(ranksInput)
    .query(async ({ ctx, input }) => rankRows(await findMoment(ctx, input), input.ranks)),
  rank: signedIn
    .meta({ about: "One rank's summary, tables and stack." })
    .input(rankInput)
    .query(async ({ ctx, input }) => requireRankView(await findMoment(ctx, input), input)),
  recording: signedIn
    .meta({ about: 'The recording, in `base64`.' })
    .input(exportInput)
    .query(async ({ ctx, input }) => ({
      base64: packRecording(await findForExport(ctx, input), input.withSource).toString('base64'),
    })),
  output: signedIn
    .meta({ about: "The end of the job's output, or null if none was kept." })
    .input(momentInput)
    .query(async ({ ctx, input }) => (await findMoment(ctx, input)).run.output),
  examples: signedIn
    .meta({ about: 'The names of the drills that have a bundled recording.' })
    .query(({ ctx }) => ctx.hub.examples.names()),
  note: signedIn
    .meta({ about: 'Adds a note to the run. Returns nothing.', role: 'owner' })
    .input(noteInput)
    .mutation(({ ctx, input }) => addNote(ctx, input)),
  stop: signedIn
    .meta({ about: 'Ends the job. Returns nothing. Audited.', role: 'owner' })
    .input(runInput)
    .mutation(({ ctx, input }) => stopRun(ctx, input.id)),

  follow: signedIn
    .meta({ about: 'Follows `runs.get`.' })
    .input(momentInput)
    .subscription((call) => followStep(call, runView)),
  followPage: signedIn
    .meta({ about: "Follows what the run's page shows, as `changes`." })
    .input(momentInput)
    .subscription((call) => followChanges(call, () => stepSource(call, runPageView))),
  followOutput: signedIn
    .meta({ about: 'Follows `runs.output`.' })
    .input(momentInput)
    .subscription((call) => followStep(call, ({ run }) => run.output)),
  followRanks: signedIn
    .meta({ about: 'Follows `runs.ranks`.' })
    .input(ranksInput)
    .subscription((call) =>
      followListedRanks(call, call.input.ranks, (step) => rankRows(step, call.input.ranks)),
    ),
  followRank: signedIn
    .meta({ about: 'Follows `runs.rank`.' })
    .input(rankInput)
    .subscription((call) => followRank(call, call.input.rank, (step) => requireRankView(step, call.input))),
});
