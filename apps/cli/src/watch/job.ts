import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import {
  awaitEnd,
  descendantsOf,
  endProcesses,
  identify,
  isInTerminalForeground,
  signalProcess,
  type ProcessId,
} from '@rankwatch/agent';
import type { CapturedOutput } from './captured-output.ts';

/** Open MPI's launcher takes a few seconds to bring down a job that hangs. */
const LAUNCHER_GRACE_MS = 4000;
const RANK_GRACE_MS = 2000;
const LAST_OUTPUT_MS = 1000;

export interface JobExit {
  /** As a shell would report it. */
  status: number;
  /** Why the command could not be started. */
  failure?: string;
  /** Somebody killed the command itself. */
  wasKilled?: boolean;
}

/** The user's command, running on the user's own stdin, stdout and stderr. */
export interface Job {
  readonly exited: Promise<JobExit>;
  forward(signal: NodeJS.Signals): void;
  /** Notes the job's processes while they can still be found: once the launcher has gone, they are nobody's children. */
  noteProcesses(): void;
  /** Ends the launcher, and whatever it leaves. */
  end(): Promise<void>;
  endLeftovers(): Promise<void>;
}

export interface JobOptions {
  environment: NodeJS.ProcessEnv;
  ranks: () => ProcessId[];
  output: CapturedOutput | undefined;
}

export function startJob(command: string[], { environment, ranks, output }: JobOptions): Job {
  const [program = '', ...words] = command;
  // Node makes a pipe non-blocking when it first touches it, for the job too. Spawning undoes that, so touch it now.
  void [process.stdout, process.stderr];
  const child = spawn(program, words, {
    stdio: output ? ['inherit', 'pipe', 'pipe'] : 'inherit',
    env: environment,
  });
  if (child.stdout) output?.tap(child.stdout, process.stdout);
  if (child.stderr) output?.tap(child.stderr, process.stderr);
  const launcher = child.pid === undefined ? undefined : identify(child.pid);
  const noted: ProcessId[] = [];

  const exited = new Promise<JobExit>((resolve) => {
    child.on('exit', (code, signal) => {
      const exit = {
        status: code ?? 128 + (signal ? constants.signals[signal] : 0),
        wasKilled: signal === 'SIGKILL' || signal === 'SIGTERM',
      };
      if (!output) return resolve(exit);
      // Something that the job left behind may hold its output open for ever.
      const isHeldUp = (): boolean => process.stdout.writableNeedDrain || process.stderr.writableNeedDrain;
      const timer = setInterval(
        () => isHeldUp() || child.stdio.forEach((stream) => stream?.destroy()),
        LAST_OUTPUT_MS,
      );
      child.on('close', () => {
        clearInterval(timer);
        resolve(exit);
      });
    });
    child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      const cause =
        code === 'ENOENT' ? 'command not found' : code === 'EACCES' ? 'permission denied' : message;
      if (child.pid === undefined)
        resolve({ status: code === 'ENOENT' ? 127 : 126, failure: `cannot run ${program}: ${cause}` });
    });
  });

  const noteProcesses = (): void => void noted.push(...(launcher ? descendantsOf(launcher) : []));
  const endLeftovers = (): Promise<void> => endProcesses(distinct([...noted, ...ranks()]), RANK_GRACE_MS);

  return {
    exited,
    noteProcesses,
    endLeftovers,
    forward(signal) {
      if (!launcher) return;
      // The terminal has sent its key to the job already, and a second one makes launchers quit without cleaning up.
      const isFromKeyboard = (signal === 'SIGINT' || signal === 'SIGQUIT') && isInTerminalForeground();
      if (!isFromKeyboard) signalProcess(launcher, signal);
      else setTimeout(() => signalProcess(launcher, signal), LAUNCHER_GRACE_MS).unref();
    },
    async end() {
      noteProcesses();
      if (!launcher) return;
      signalProcess(launcher, 'SIGTERM');
      if (!(await awaitEnd([launcher], LAUNCHER_GRACE_MS)))
        await endProcesses([launcher, ...noted], RANK_GRACE_MS);
    },
  };
}

function distinct(processes: ProcessId[]): ProcessId[] {
  return [...new Map(processes.map((each) => [`${each.pid} ${each.startTime}`, each])).values()];
}
