/** Where `watch` leaves the recordings that no hub took live. The hub of that data folder moves them into its store. */
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { RankwatchError, type RunState } from '@rankwatch/core';
import type { Logger } from 'pino';
import { inboxFolder, RECORDING_EXTENSION } from './data-folder.ts';
import { unpackRecording } from './recording-file.ts';

/** A file is removed only after `take` has stored it. One that cannot be read is set aside, not deleted. */
export async function drainInbox(
  dataFolder: string,
  take: (run: RunState) => Promise<unknown>,
  log: Logger,
): Promise<void> {
  const inbox = inboxFolder(dataFolder);
  const names = existsSync(inbox) ? readdirSync(inbox) : [];
  for (const name of names.filter((each) => each.endsWith(RECORDING_EXTENSION) || each.endsWith('.taken'))) {
    // Renamed first, so that a newer recording of the same run, written meanwhile, is not removed unread.
    const taken = path.join(inbox, `${path.parse(name).name}.taken`);
    try {
      renameSync(path.join(inbox, name), taken);
      await take(unpackRecording(readFileSync(taken)));
      rmSync(taken);
    } catch (error) {
      log.error({ err: error }, `cannot import ${path.join(inbox, name)}`);
      if (error instanceof RankwatchError) renameSync(taken, path.join(inbox, `${name}.unreadable`));
    }
  }
}
