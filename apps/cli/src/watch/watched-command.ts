import { constants } from 'node:os';
import { getSystemErrorMap } from 'node:util';
import {
  awaitEnd,
  descendantsOf,
  endProcesses,
  identify,
  ignoresSignal,
  signalProcess,
  type ProcessId,
} from '@rankwatch/agent';
import { front } from '../front/connection.ts';
import type { CommandListeners, CommandOrder } from './command-order.ts';
import { startByFront } from './start-by-front.ts';
import { startByNode } from './start-by-node.ts';

/** Open MPI's launcher takes a few seconds to bring down a job that hangs. */
const LAUNCHER_GRACE_MS = 4000;
const RANK_GRACE_MS = 2000;

export interface CommandExit {
  /** As a shell would report it. */
  status: number;
  /** Why the command could not be started. */
  failure?: string | undefined;
  /** Somebody killed the command itself. */
  wasKilled?: boolean;
}

/** The user's command, running on the user's own stdin, stdout and stderr. */
export interface WatchedCommand {
  readonly exited: Promise<CommandExit>;
  /** Notes the job's processes while they can still be found: once the launcher has gone, they are nobody's children. */
  noteProcesses(): void;
  /** Ends the launcher, and whatever it leaves. */
  end(): Promise<void>;
  endLeftovers(): Promise<void>;
}

export interface CommandOptions extends Omit<CommandOrder, 'command'> {
  ranks: () => ProcessId[];
  /** A signal has come that cancels the job. Returns whether the job is to get it. */
  onCancel: (signal: string) => boolean;
}

/** It throws if the command has not been started, which leaves that to the front. */
export function startCommand(
  command: string[],
  { ranks, onCancel, ...order }: CommandOptions,
): WatchedCommand {
  let launcher: ProcessId | undefined;
  let failure: string | undefined;
  const noted: ProcessId[] = [];

  let resolve: (exit: CommandExit) => void;
  const exited = new Promise<CommandExit>((settle) => (resolve = settle));
  const { SIGKILL, SIGTERM } = constants.signals;
  const listeners: CommandListeners = {
    onStarted: (pid) => void (launcher = identify(pid)),
    onCannotRun: (errno) => void (failure = `cannot run ${command[0]}: ${causeOf(errno)}`),
    onCancel(signal) {
      // As under nohup. A job that ignores SIGTERM is still being cancelled: SIGKILL comes next.
      const isHarmless = signal !== SIGTERM && launcher !== undefined && ignoresSignal(launcher, signal);
      return isHarmless || onCancel(nameOf(signal));
    },
    onExited: (status) => resolve({ status, failure }),
    onKilled: (signal) =>
      resolve({ status: 128 + signal, wasKilled: signal === SIGKILL || signal === SIGTERM }),
  };
  if (front) startByFront(front, { command, ...order }, listeners);
  else startByNode({ command, ...order }, listeners);

  const noteProcesses = (): void => void noted.push(...(launcher ? descendantsOf(launcher) : []));

  return {
    exited,
    noteProcesses,
    endLeftovers: () => endProcesses(distinct([...noted, ...ranks()]), RANK_GRACE_MS),
    async end() {
      noteProcesses();
      if (!launcher) return;
      signalProcess(launcher, 'SIGTERM');
      if (!(await awaitEnd([launcher], LAUNCHER_GRACE_MS)))
        await endProcesses([launcher, ...noted], RANK_GRACE_MS);
    },
  };
}

function causeOf(errno: number): string {
  if (errno === constants.errno.ENOENT) return 'command not found';
  return getSystemErrorMap().get(-errno)?.[1] ?? `error ${errno}`;
}

function nameOf(signal: number): string {
  return Object.entries(constants.signals).find(([, number]) => number === signal)?.[0] ?? `signal ${signal}`;
}

function distinct(processes: ProcessId[]): ProcessId[] {
  return [...new Map(processes.map((each) => [`${each.pid} ${each.startTime}`, each])).values()];
}
