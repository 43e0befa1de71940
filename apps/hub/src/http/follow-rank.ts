import type { LiveRun } from '@rankwatch/coordinator';
import type { StepState } from '@rankwatch/core';
import { follow } from './follow.ts';
import { findMoment, type Session } from './session.ts';

/** Has the agents send a rank's tables for as long as a view is followed, also across their reconnections. */
export async function* followRank<View>(
  session: Session,
  input: Parameters<typeof findMoment>[1] & { rank: number },
  signal: AbortSignal | undefined,
  view: (step: StepState) => View,
): AsyncGenerator<View, void> {
  const viewer: { live?: LiveRun | undefined; step?: string } = {};
  try {
    yield* follow(session, signal, async () => {
      const step = await findMoment(session, input);
      const live = session.hub.runs.live(input.id);
      if (step.size > 0 && (live !== viewer.live || step.id !== viewer.step))
        live?.reporters.focus(Object.assign(viewer, { live, step: step.id }), [
          { step: step.id, ranks: [[input.rank, 1, 1]] },
        ]);
      return view(step);
    });
  } finally {
    viewer.live?.reporters.focus(viewer, []);
  }
}
