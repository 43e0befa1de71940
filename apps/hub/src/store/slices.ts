/** SQLite works on the hub's own thread, and awaiting it lets nothing else run. Long work therefore goes in slices. */
import { setImmediate } from 'node:timers/promises';

/** Lets the hub read its sockets and run its timers. */
export const letOthersRun = (): Promise<void> => setImmediate();

/** `slice` resolves to whether there may be more to do, and so does this. */
export async function inSlices(atMost: number, slice: () => Promise<boolean>): Promise<boolean> {
  for (let done = 0; done < atMost; done++) {
    if (!(await slice())) return false;
    await letOthersRun();
  }
  return true;
}
