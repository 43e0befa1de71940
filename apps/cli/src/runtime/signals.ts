import { messageOf } from '@rankwatch/core';
import { say } from '../output/say.ts';

/** As a shell reports a command that Ctrl-C ended. */
export const INTERRUPTED_STATUS = 130;

export function untilInterrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => resolve());
  });
}

/** Starts a run, and stops it on a signal, also on one that comes while it is starting. */
export async function stopOnInterrupt<Started extends { stop(): Promise<void> }>(
  start: () => Promise<Started>,
): Promise<{ started: Started; wasInterrupted: () => boolean }> {
  const interrupted = untilInterrupted();
  const started = await start();
  let wasInterrupted = false;
  interrupted
    .then(() => {
      wasInterrupted = true;
      return started.stop();
    })
    .catch((error: unknown) => say(`cannot stop the run: ${messageOf(error)}`));
  return { started, wasInterrupted: () => wasInterrupted };
}
