import { createHash } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { principalOf, withCodes, type Context } from './trpc.ts';

const LOOK_EVERY_MS = 250;
/** However large the run, one subscription takes at most a tenth of the hub's time. */
const REST_PER_WORK = 9;

/**
 * Yields a view whenever it differs from the last one sent. Nothing is queued: while the client is behind,
 * no view is even computed, so a slow browser gets the latest state and never a backlog.
 */
export async function* follow<View>(
  context: Context,
  signal: AbortSignal | undefined,
  look: () => View | Promise<View>,
  everyMs = LOOK_EVERY_MS,
): AsyncGenerator<View, void> {
  const quota = context.hub.quotaOf(principalOf(context));
  const disconnect = await withCodes(() => quota.connect());
  let sent: string | undefined;
  try {
    while (!signal?.aborted) {
      let workMs = 0;
      if (context.backlogBytes() === 0) {
        await quota.views.turn();
        if (signal?.aborted) return;
        const startedAt = performance.now();
        principalOf(context);
        const view = await withCodes(look);
        const digest = createHash('sha256')
          .update(JSON.stringify([view]))
          .digest('hex');
        workMs = performance.now() - startedAt;
        if (digest !== sent) yield view;
        sent = digest;
      }
      await pause(Math.max(everyMs, REST_PER_WORK * workMs), undefined, { ref: false });
    }
  } finally {
    disconnect();
  }
}
