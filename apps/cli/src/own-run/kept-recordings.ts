import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { formatCommand, isOpen } from '@rankwatch/core';
import { RECORDING_EXTENSION } from '@rankwatch/hub/data-folder';
import { dataFolder } from '../hubs/local-user.ts';
import { ownCommand } from '../installation.ts';
import { writeAtomically } from '../output/files.ts';
import { say } from '../output/say.ts';
import { attempt, type RunSource } from './results.ts';

const KEPT = 100;

/** Saves a run that has failed or ended with a finding open, though nobody asked, and says how to replay it. */
export function keepForReplay(source: RunSource): void {
  const { state } = source;
  if (!state || (state.end?.outcome !== 'failed' && !state.findings.some(isOpen))) return;
  attempt('the recording to the data folder', () => {
    const folder = path.join(dataFolder(), 'recordings');
    const file = path.join(folder, `${state.meta.id}${RECORDING_EXTENSION}`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeAtomically(file, source.recording() ?? '', 0o600);
    say(`saved the run; replay it with: ${formatCommand([...ownCommand(), 'open', file])}`);

    const ageOf = (each: string): number => -(statSync(each, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const own = readdirSync(folder).filter(
      (name) =>
        /^[a-z0-9]{10}$/.test(path.basename(name, RECORDING_EXTENSION)) && name.endsWith(RECORDING_EXTENSION),
    );
    const newestFirst = own.map((name) => path.join(folder, name)).toSorted((a, b) => ageOf(a) - ageOf(b));
    for (const old of newestFirst.slice(KEPT)) rmSync(old, { force: true });
  });
}
