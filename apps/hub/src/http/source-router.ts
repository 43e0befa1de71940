import { maySeeSource, RankwatchError, sourceView, type RunState, type SourceView } from '@rankwatch/core';
import type * as z from 'zod';
import { follow } from './follow.ts';
import { findMoment, stepInput, type Session } from './session.ts';
import { router, signedIn } from './trpc.ts';

/** The view walks every rank. */
const LOOK_EVERY_MS = 1000;

export function requireSourceAccess({ principal }: Session, run: RunState): void {
  if (!maySeeSource(principal, run))
    throw new RankwatchError('forbidden', `Only the run's owner, ${run.owner}, can see its source.`);
}

async function findSource(session: Session, input: z.infer<typeof stepInput>): Promise<SourceView> {
  const step = await findMoment(session, input);
  const live = session.hub.runs.live(input.id);
  requireSourceAccess(session, step.run);
  const view = sourceView(step);
  // A `watch` sends source to somebody else's hub only once its owner looks.
  if (live?.run.isMirror && view.places.length > 0)
    live.reporters.broadcast({ type: 'source', run: input.id });
  return view;
}

export const sourceRouter = router({
  get: signedIn.input(stepInput).query(({ ctx, input }) => findSource(ctx, input)),
  follow: signedIn
    .input(stepInput)
    .subscription(({ ctx, input, signal }) =>
      follow(ctx, signal, () => findSource(ctx, input), LOOK_EVERY_MS),
    ),
});
