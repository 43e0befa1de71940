import { setTimeout as pause } from 'node:timers/promises';
import { principalOf, type Context } from './trpc.ts';

const LOOK_EVERY_MS = 250;

/**
 * Yields a view whenever it differs from the last one sent. Nothing is queued: while the client is behind,
 * no view is even computed, so a slow browser gets the latest state and never a backlog.
 */
export async function* follow<View>(
  context: Context,
  signal: AbortSignal | undefined,
  look: () => View,
  everyMs = LOOK_EVERY_MS,
): AsyncGenerator<View, void> {
  let sent: string | undefined;
  for (;;) {
    if (signal?.aborted) return;
    if (context.backlogBytes() === 0) {
      principalOf(context);
      const view = look();
      const text = JSON.stringify(view);
      if (text !== sent) yield view;
      sent = text;
    }
    await pause(everyMs, undefined, { ref: false });
  }
}
