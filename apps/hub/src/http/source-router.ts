import { maySeeSource, RankwatchError, sourceView, type RunState, type SourceView } from '@rankwatch/core';
import { follow } from './follow.ts';
import type { Source } from './shared-views.ts';
import { findRun, stepOf, type Moment, stepInput, type Session } from './session.ts';
import { router, signedIn } from './trpc.ts';

/** The view walks every rank. */
const LOOK_EVERY_MS = 1000;

export function requireSourceAccess({ principal }: Session, run: RunState): void {
  if (!maySeeSource(principal, run))
    throw new RankwatchError('forbidden', `Only the run's owner, ${run.owner}, can see its source.`);
}

async function findSource(session: Session, input: Moment): Promise<Source<SourceView>> {
  const run = await findRun(session, input.id);
  requireSourceAccess(session, run);
  function compute(): SourceView {
    const [view, live] = [sourceView(stepOf(run, input)), session.hub.runs.live(input.id)];
    // A `watch` sends source to somebody else's hub only once its owner looks.
    if (live?.run.isMirror && view.places.length > 0)
      live.reporters.broadcast({ type: 'source', run: input.id });
    return view;
  }
  return { of: run, version: run.seq, compute };
}

export const sourceRouter = router({
  get: signedIn
    .meta({
      about: 'The source code around each line that the ranks are at, as `places`.',
      role: 'owner only',
    })
    .input(stepInput)
    .query(async ({ ctx, input }) => (await findSource(ctx, input)).compute()),
  follow: signedIn
    .meta({ about: 'Follows `source.get`.', role: 'owner only' })
    .input(stepInput)
    .subscription((call) => follow(call, () => findSource(call.ctx, call.input), LOOK_EVERY_MS)),
});
