import { randomInt } from 'node:crypto';
import path from 'node:path';
import { createRunId, limits, truncate, type RunMeta } from '@rankwatch/core';

const LAUNCHER =
  /^(mpirun|mpiexec|orterun|prterun|srun|env|time|timeout|numactl|taskset|(ba|da|z)?sh|python[\d.]*)(\.\w+)?$/;

export function describeRun(
  command: string[],
  stallAfterMs: number,
  isFile: (word: string) => boolean,
): RunMeta {
  return {
    id: createRunId(randomInt),
    name: truncate(programName(command, isFile), limits.nameLength),
    command: command.slice(0, limits.commandWords).map((word) => truncate(word, limits.textLength)),
    directory: truncate(process.cwd(), limits.textLength),
    startedAt: Date.now(),
    stallAfterMs,
  };
}

/** A guess at the program behind the launchers, for lists: `app` in `mpirun -np 4 --hostfile hosts ./app in.dat`. */
function programName(command: string[], isFile: (word: string) => boolean): string {
  const program = command.find((word, index) => {
    const isOptionValue = /^--?(host|machine|rank|app|config)?f(ile)?$/.test(command[index - 1] ?? '');
    return !isOptionValue && !LAUNCHER.test(path.basename(word)) && isFile(word);
  });
  return path.basename(program ?? command[0] ?? '');
}
