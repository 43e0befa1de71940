import { randomInt } from 'node:crypto';
import { createRunId, limits, truncate, type RunMeta } from '@rankwatch/core';

/** A run that starts now. What is too long for it is cut. */
export function describeNewRun({
  name,
  command,
  directory,
  stallAfterMs,
  codeRule,
}: Omit<RunMeta, 'id' | 'startedAt'>): RunMeta {
  return {
    id: createRunId(randomInt),
    name: truncate(name, limits.nameLength),
    command: command.slice(0, limits.commandWords).map((word) => truncate(word, limits.textLength)),
    directory: truncate(directory, limits.textLength),
    startedAt: Date.now(),
    stallAfterMs,
    ...(codeRule && { codeRule }),
  };
}
