import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { messageOf, reportOf, type RunState } from '@rankwatch/core';
import { inboxFile } from '@rankwatch/hub/data-folder';
import { dataFolder } from '../hubs/local-user.ts';
import { isSpecial, writeAtomically } from '../output/files.ts';
import { say } from '../output/say.ts';

export interface ResultFiles {
  report?: string | undefined;
  save?: string | undefined;
}

export interface RunSource {
  state: RunState | undefined;
  recording(): Buffer | undefined;
}

/**
 * Writes the report and the recordings as the run stands. A run that no shared hub has is left in the data
 * folder's inbox, where the next hub finds it. A file that cannot be written costs only that file.
 */
export function writeResults(hub: RunSource, { report, save }: ResultFiles, isOnSharedHub: boolean): void {
  const { state } = hub;
  const recording = hub.recording();
  if (!state || !recording) return;
  // A stream cannot be rewritten, so it gets only the final version.
  const isDue = (file: string | undefined): file is string =>
    file !== undefined && (state.end !== null || !isSpecial(file));

  if (isDue(report))
    attempt('the report', () => writeAtomically(report, `${JSON.stringify(reportOf(state), null, 2)}\n`));
  if (isDue(save)) attempt('the recording', () => writeAtomically(save, recording));
  attempt('the run to the data folder', () => {
    const file = inboxFile(dataFolder(), state.meta.id);
    if (isOnSharedHub) return rmSync(file, { force: true });
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    writeAtomically(file, recording, 0o600);
  });
}

export function attempt(what: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    say(`cannot write ${what}: ${messageOf(error)}`);
  }
}
