import { readWishes, writeStatus } from '@rankwatch/agent';
import { messageOf } from '@rankwatch/core';
import { sayOnChange } from '../output/say.ts';
import type { OwnHub } from './own-hub.ts';

const WRITE_EVERY_MS = 500;
/** A large run is written less often, so that writing takes no more than this share of the time. */
const WRITING_SHARE = 0.05;

/** Whoever is shown the run and keeps it. Their absence costs the run nothing else. */
export interface Audience {
  readonly isConnected: boolean;
  /** Sends what is new at once. */
  flush(): void;
  /** Resolves to whether they have the whole run. */
  close(): Promise<boolean>;
}

/** For a job that an agent has started or submitted, and follows through this folder. */
export function reportToFolder(own: OwnHub, folder: string): Audience {
  const tell = sayOnChange();
  let timer: NodeJS.Timeout | undefined;

  let stacksAskedAt = 0;

  async function grantWishes(): Promise<void> {
    const wishes = await readWishes(folder);
    const run = own.state?.meta.id;
    if (!wishes || run === undefined) return;
    own.obeyViewers({ type: 'focus', run, ranks: wishes.focus });
    if (wishes.stacksAskedAt !== stacksAskedAt)
      own.obeyViewers({ type: 'stacks', run, ranks: wishes.stacks });
    ({ stacksAskedAt } = wishes);
  }

  function write(): boolean {
    void grantWishes();
    const startedMs = performance.now();
    clearTimeout(timer);
    try {
      if (own.relay) writeStatus(folder, own.relay.feed, !!own.state?.end);
      return true;
    } catch (error) {
      tell(`cannot report to the agent, and the job goes on: ${messageOf(error)}`);
      return false;
    } finally {
      timer = setTimeout(
        write,
        Math.max(WRITE_EVERY_MS, (performance.now() - startedMs) / WRITING_SHARE),
      ).unref();
    }
  }

  write();
  return {
    isConnected: true,
    flush: write,
    close() {
      const isWritten = write();
      clearTimeout(timer);
      return Promise.resolve(isWritten);
    },
  };
}
