import { RankwatchError } from '@rankwatch/core';
import { CommanderError } from 'commander';
import { front } from '../front/connection.ts';
import { say } from '../output/say.ts';
import { version } from '../runtime/installation.ts';
import { createProgram } from './program.ts';
import { USAGE_STATUS } from './topics.ts';

export async function runCommandLine(): Promise<void> {
  // Touching stdout makes a pipe non-blocking, also for a job that shares it.
  if (!front) process.stdout.on('error', ignoreClosedPipe);
  try {
    await createProgram(version).parseAsync();
  } catch (error) {
    const status = statusOf(error);
    // The front runs the job unwatched, and gives this as the cause.
    if (status === undefined || (front && status === 1)) throw error;
    if (error instanceof RankwatchError) say(error.message);
    process.exitCode = status;
    front?.setExitStatus(status);
  }
  front?.send('done');
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_STATUS;
  if (error instanceof RankwatchError) return error.code === 'usage' ? USAGE_STATUS : 1;
  return undefined;
}

/** `rankwatch runs list | head` closes the pipe early, which is no error. */
function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}
