/** Takes a process's stacks with eu-stack, or else with gdb. Either stops it for a moment; no code runs inside it. */
import { spawn } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { truncate, type Stack } from '@rankwatch/core';
import { listProcFolder, readProcFile, readTaskStat } from '../host/proc.ts';
import { signalProcess, statusOf, type ProcessId } from '../host/processes.ts';
import { isOnPath } from '../host/tools.ts';
import { createAddressSpace } from '../sites/address-space.ts';
import { waitUntil } from '../host/waiting.ts';
import { parseElfutils, parseGdb, trimThreads } from './parse.ts';

const TIMEOUT_MS = 30_000;
const IO_PATIENCE_MS = 300;
/** A stopped process that its tracer lets go counts as running until it has had a processor. */
const STOP_AGAIN_MS = 2000;
const MAX_OUTPUT = 8 * 1024 * 1024;
const MAX_AT_ONCE = 8;

export type TakenStack = Pick<Stack, 'threads' | 'problem'>;

const GDB_SETTINGS = [
  'auto-load off',
  'print frame-arguments presence',
  'print frame-info location-and-address',
  'width 0',
  'backtrace limit 512',
];

const TOOLS = [
  {
    program: 'eu-stack',
    words: (pid: number) => ['-m', '-s', '-i', '-n', '512', '-p', String(pid)],
    parse: parseElfutils,
  },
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
    parse(output: string, pid: number) {
      const locate = createAddressSpace(pid);
      return parseGdb(output, (address) => locate(address)?.file);
    },
  },
];

export const stackTool = (): string | undefined => TOOLS.find(({ program }) => isOnPath(program))?.program;

let freeTurns = Math.min(MAX_AT_ONCE, availableParallelism());
const waiting: (() => void)[] = [];

/** A few at a time, in the order asked. `onTurn` is called just before the process is stopped. It never throws. */
export async function takeStack(target: ProcessId, onTurn?: () => void): Promise<TakenStack> {
  if (freeTurns > 0) freeTurns--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    onTurn?.();
    return await takeNow(target);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeTurns++;
  }
}

const without = (problem: string): TakenStack => ({ threads: [], problem });

async function takeNow(target: ProcessId): Promise<TakenStack> {
  const { pid } = target;
  const tool = TOOLS.find(({ program }) => program === stackTool());
  if (!tool) return without('neither eu-stack (from elfutils) nor gdb is installed');
  const isInIo = (): boolean =>
    listProcFolder(`${pid}/task`)?.some((tid) => readTaskStat(`${pid}/task/${tid}`)?.state === 'D') ?? false;
  // Attaching sends a stop, which such a thread would take only later, when nobody is there to undo it.
  if (!(await waitUntil(() => !isInIo(), IO_PATIENCE_MS))) return without('it is in uninterruptible I/O');
  const tracer = /^TracerPid:\s*([1-9]\d*)/m.exec(readProcFile(`${pid}/status`) ?? '')?.[1];
  if (tracer !== undefined)
    return without(`pid ${tracer} (${readProcFile(`${tracer}/comm`)?.trim()}) is tracing it already`);
  const status = statusOf(target);
  if (status === 'gone') return without('it has ended');

  const { output, errors, wasKilled } = await runTool(tool.program, tool.words(pid));
  if (wasKilled && status === 'alive') signalProcess(target, 'SIGCONT');
  if (status === 'stopped') await waitUntil(() => statusOf(target) !== 'alive', STOP_AGAIN_MS);
  const threads = trimThreads(tool.parse(output, pid), pid);
  if (threads.length > 0) return { threads, problem: null };
  if (statusOf(target) === 'gone') return without('it has ended');
  return without(wasKilled ? `${tool.program} did not finish` : explain(tool.program, errors));
}

/** In a process group of its own: a Ctrl-C in the middle could leave the rank stopped. */
function runTool(
  program: string,
  words: string[],
): Promise<{ output: string; errors: string; wasKilled: boolean }> {
  const env = { ...process.env, DEBUGINFOD_URLS: '', LC_ALL: 'C' };
  const child = spawn(program, words, {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  const said = { output: '', errors: '' };
  const keep = (name: keyof typeof said) => (text: string) =>
    void (said[name] += said[name].length < MAX_OUTPUT ? text : '');
  child.stdout?.setEncoding('utf8').on('data', keep('output'));
  child.stderr?.setEncoding('utf8').on('data', keep('errors'));
  return new Promise((resolve) => {
    child.on('error', ({ message }) => resolve({ output: '', errors: message, wasKilled: false }));
    child.on('close', (_, signal) => resolve({ ...said, wasKilled: signal !== null }));
  });
}

function explain(program: string, errors: string): string {
  if (!/not permitted|Permission denied/.test(errors))
    return truncate(`${program} failed: ${errors.trim().split('\n', 1)[0] || 'it showed no frame'}`, 300);
  const scope = Number(readProcFile('sys/kernel/yama/ptrace_scope') ?? 0);
  return `ptrace is not permitted${scope > 0 ? ` (kernel.yama.ptrace_scope is ${scope})` : ''}`;
}
