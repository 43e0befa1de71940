import { RankwatchError } from '@rankwatch/core';
import { CommanderError } from 'commander';
import { createProgram } from './command-line/program.ts';
import { say } from './output/say.ts';

const USAGE_STATUS = 2;

// `rankwatch runs list | head` closes the pipe early, which is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_STATUS;
  } else if (error instanceof RankwatchError) {
    say(error.message);
    process.exitCode = error.code === 'usage' ? USAGE_STATUS : 1;
  } else {
    throw error;
  }
}
