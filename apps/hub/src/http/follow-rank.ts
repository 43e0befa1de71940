import type { LiveRun } from '../runs/live-run.ts';
import { follow } from './follow.ts';
import type { Session } from './session.ts';

/** Has the agents send a rank's tables for as long as a view is followed, also across their reconnections. */
export async function* followRank<View>(
  session: Session,
  { id, rank }: { id: string; rank: number },
  signal: AbortSignal | undefined,
  look: () => Promise<View>,
): AsyncGenerator<View, void> {
  const focus: { run?: LiveRun | undefined; release?: (() => void) | undefined } = {};
  try {
    yield* follow(session, signal, async () => {
      const view = await look();
      const run = session.hub.runs.live(id);
      if (run !== focus.run) {
        focus.release?.();
        Object.assign(focus, { run, release: run?.links.focus(rank) });
      }
      return view;
    });
  } finally {
    focus.release?.();
  }
}
