import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { isInTerminalForeground } from '@rankwatch/agent';
import { say } from '../output/say.ts';
import type { CommandListeners, CommandOrder } from './command-order.ts';

const CANCELLING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;
/** Batch systems announce the time limit with these, and jobs checkpoint on them. */
const PASSING_SIGNALS = ['SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGXCPU'] as const;

/** For an installation with no native parts, where the job still runs and has a report, but no rank can be watched. */
export function startByNode(
  { command, environment, output }: CommandOrder,
  listeners: CommandListeners,
): void {
  const [program = '', ...words] = command;
  if (output) say('warning: the output is not captured, since the native parts of rankwatch are missing');
  // Node makes a pipe non-blocking when it first touches it, for the job too. Spawning undoes that, so touch it now.
  void [process.stdout, process.stderr];
  const child = spawn(program, words, { stdio: 'inherit', env: environment });
  if (child.pid !== undefined) listeners.onStarted(child.pid);
  child.on('exit', (status, signal) =>
    signal ? listeners.onKilled(constants.signals[signal]) : listeners.onExited(status ?? 0),
  );
  child.on('error', ({ code, errno = 0 }: NodeJS.ErrnoException) => {
    if (child.pid !== undefined) return;
    listeners.onCannotRun(-errno);
    listeners.onExited(code === 'ENOENT' ? 127 : 126);
  });
  for (const signal of PASSING_SIGNALS) process.on(signal, () => child.kill(signal));
  for (const signal of CANCELLING_SIGNALS)
    process.on(signal, () => {
      // The terminal has sent its key to the job already.
      const isFromKeyboard = (signal === 'SIGINT' || signal === 'SIGQUIT') && isInTerminalForeground();
      if (listeners.onCancel(constants.signals[signal]) && !isFromKeyboard) child.kill(signal);
    });
}
