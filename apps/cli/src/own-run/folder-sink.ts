import type { LaunchFolder } from '@rankwatch/agent';
import { messageOf } from '@rankwatch/core';
import { sayOnChange } from '../output/say.ts';
import { LogFile } from './log-file.ts';
import type { LogSink, OwnRun } from './own-run.ts';

const WRITE_EVERY_MS = 500;

/** For a run that an agent has launched, and reads through this folder. */
export function reportToFolder(own: OwnRun, folder: LaunchFolder): LogSink {
  const tell = sayOnChange();
  // Only the agent's user can enter the folder, and it goes when the run has been delivered.
  const file = new LogFile(folder.logFile, { isTailed: true, withSource: true });
  const log = own.logFor(() => {});
  const run = own.run.meta.id;
  let stacksAskedAt = 0;

  async function obeyViewers(): Promise<void> {
    const { focus, stacks } = (await folder.read('requests')) ?? {};
    if (focus) log.obey({ type: 'focus', run, focus });
    if (stacks && stacks.askedAt !== stacksAskedAt) log.obey({ type: 'stacks', run, ...stacks });
    stacksAskedAt = stacks?.askedAt ?? stacksAskedAt;
  }

  function write(): boolean {
    try {
      file.update(own.run);
      return true;
    } catch (error) {
      tell(`cannot report to the agent, and the job goes on: ${messageOf(error)}`);
      return false;
    }
  }

  const timer = setInterval(() => void obeyViewers().then(write), WRITE_EVERY_MS).unref();
  write();
  return {
    isConnected: true,
    flush: write,
    close() {
      clearInterval(timer);
      return Promise.resolve(write());
    },
  };
}
