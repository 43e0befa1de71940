import { statSync } from 'node:fs';
import path from 'node:path';
import { describeNewRun } from '@rankwatch/coordinator';
import { isLauncher, limits, type CodeRule, type RunMeta } from '@rankwatch/core';

export function describeRun(command: string[], stallAfterMs: number, codeRule?: CodeRule): RunMeta {
  const name = programName(command.slice(0, limits.commandWords));
  return describeNewRun({ name, command, directory: process.cwd(), stallAfterMs, codeRule });
}

/** A guess at the program behind the launchers, for lists: `app` in `mpirun -np 4 --hostfile hosts ./app in.dat`. */
function programName(command: string[]): string {
  const program = command.find((word, index) => {
    const isOptionValue = /^--?(host|machine|rank|app|config)?f(ile)?$/.test(command[index - 1] ?? '');
    return !isOptionValue && !isLauncher(path.basename(word)) && isProgramOrScript(word);
  });
  return path.basename(program ?? command[0] ?? '');
}

function isProgramOrScript(word: string): boolean {
  const folders = word.includes('/') ? [''] : ['.', ...(process.env['PATH'] ?? '').split(':')];
  return folders.some((folder) => {
    try {
      return statSync(path.resolve(folder, word)).isFile();
    } catch {
      return false;
    }
  });
}
