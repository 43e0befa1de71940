/** Runs eu-stack, or else gdb: by itself for a process of the agent's own user, and through its inspector for another's. */
import { spawn } from 'node:child_process';
import type { Stack } from '@rankwatch/core';
import { inspectedProcess } from '../host/proc.ts';
import { signalProcess, statusOf, type ProcessId } from '../host/processes.ts';
import { isOnPath, readToolPipes, textOf, type ToolOutput } from '../host/tools.ts';
import { completeFrames } from './complete-frames.ts';
import { parseElfutils, parseGdb } from './parse.ts';

const TIMEOUT_MS = 30_000;

const GDB_SETTINGS = [
  'auto-load off',
  'print frame-arguments presence',
  'print frame-info location-and-address',
  'filename-display absolute',
  'width 0',
  'backtrace limit 512',
];

/** packages/native/host/helper/tools.c has the same options. */
const TOOLS = [
  { program: 'eu-stack', words: (pid: number) => ['-m', '-s', '-i', '-n', '512', '-p', String(pid)] },
  {
    program: 'gdb',
    words: (pid: number) => [
      '-nx',
      '-batch',
      ...GDB_SETTINGS.flatMap((setting) => ['-iex', `set ${setting}`]),
      '-p',
      String(pid),
      '-ex',
      'thread apply all bt',
    ],
  },
];

export const stackTool = (): string | undefined => TOOLS.find(({ program }) => isOnPath(program))?.program;

/** Resolves to a clause if there is no tool to run. */
export async function runStackTool(target: ProcessId): Promise<ToolOutput | string> {
  const inspected = inspectedProcess(target.pid);
  if (inspected) {
    const pipes = inspected.takeStack();
    return pipes ? await readToolPipes(pipes) : "its user's inspector does not answer";
  }
  const tool = TOOLS.find(({ program }) => isOnPath(program));
  if (!tool) return 'neither eu-stack (from elfutils) nor gdb is installed';
  const wasRunning = statusOf(target) === 'alive';
  // In a process group of its own: a Ctrl-C in the middle could leave the rank stopped.
  const child = spawn(tool.program, tool.words(target.pid), {
    env: { ...process.env, DEBUGINFOD_URLS: '', LC_ALL: 'C' },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', ({ message }) => resolve(message));
    child.on('close', (_, signal) => resolve(signal === null ? undefined : 'it did not finish'));
  });
  const [output, errors, failure] = await Promise.all([textOf(child.stdout), textOf(child.stderr), ended]);
  if (failure !== undefined && wasRunning) signalProcess(target, 'SIGCONT');
  return { program: tool.program, output, errors: failure ?? errors };
}

export function parseStacks({ program, output }: ToolOutput, pid: number): Promise<Stack['threads']> {
  return completeFrames(program === 'gdb' ? parseGdb(output) : parseElfutils(output), pid);
}
