/** Takes a process's stacks with eu-stack, or else with gdb. Either stops it for a moment; no code runs inside it. */
import { availableParallelism } from 'node:os';
import { truncate, type Stack } from '@rankwatch/core';
import { listProcFolder, readProcFile, readTaskStat } from '../host/proc.ts';
import { statusOf, type ProcessId } from '../host/processes.ts';
import { waitUntil } from '../host/waiting.ts';
import { withPythonFrames } from '../python/python-stack.ts';
import { trimThreads } from './parse.ts';
import { parseStacks, runStackTool } from './stack-tools.ts';

/** In a job that the site watches, its agent and that of a `watch` want the same stacks at the same time. */
const OTHER_TOOL_PATIENCE_MS = 10_000;
const IO_PATIENCE_MS = 300;
/** A stopped process that its tracer lets go counts as running until it has had a processor. */
const STOP_AGAIN_MS = 2000;
const MAX_AT_ONCE = 8;

export type TakenStack = Pick<Stack, 'threads' | 'problem' | 'missing'>;

let freeTurns = Math.min(MAX_AT_ONCE, availableParallelism());
const waiting: (() => void)[] = [];

/** A few at a time, in the order asked. `onTurn` is called just before the process is stopped. It never throws. */
export async function takeStack(target: ProcessId, onTurn?: () => void): Promise<TakenStack> {
  if (freeTurns > 0) freeTurns--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    onTurn?.();
    const taken = await withPythonFrames(target.pid, () => takeNow(target));
    return { ...taken, threads: trimThreads(taken.threads, target.pid) };
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeTurns++;
  }
}

const without = (problem: string): TakenStack => ({ threads: [], problem });

function tracerOf(pid: number): { pid: string; program: string | undefined } | undefined {
  const tracer = /^TracerPid:\s*([1-9]\d*)/m.exec(readProcFile(`${pid}/status`) ?? '')?.[1];
  return tracer === undefined ? undefined : { pid: tracer, program: readProcFile(`${tracer}/comm`)?.trim() };
}

async function takeNow(target: ProcessId, mayRetry = true): Promise<TakenStack> {
  const { pid } = target;
  const isInIo = (): boolean =>
    listProcFolder(`${pid}/task`)?.some((tid) => readTaskStat(`${pid}/task/${tid}`)?.state === 'D') ?? false;
  // Attaching sends a stop, which such a thread would take only later, when nobody is there to undo it.
  if (!(await waitUntil(() => !isInIo(), IO_PATIENCE_MS))) return without('it is in uninterruptible I/O');
  await waitUntil(() => tracerOf(pid)?.program !== 'eu-stack', OTHER_TOOL_PATIENCE_MS);
  const tracer = tracerOf(pid);
  if (tracer) return without(`pid ${tracer.pid} (${tracer.program}) is tracing it already`);
  const status = statusOf(target);
  if (status === 'gone') return without('it has ended');

  const said = await runStackTool(target);
  if (typeof said === 'string') return without(said);
  if (status === 'stopped') await waitUntil(() => statusOf(target) !== 'alive', STOP_AGAIN_MS);
  const threads = (await parseStacks(said, pid)).filter(({ frames }) => frames.length > 0);
  // The other may have come between the look and the tool's start.
  if (mayRetry && said.errors.includes('not permitted')) return await takeNow(target, false);
  if (threads.length > 0) return { threads, problem: null };
  return without(statusOf(target) === 'gone' ? 'it has ended' : explain(said.program, said.errors));
}

function explain(program: string, errors: string): string {
  if (!/not permitted|Permission denied/.test(errors))
    return truncate(`${program} failed: ${errors.trim().split('\n', 1)[0] || 'it showed no frame'}`, 300);
  const scope = Number(readProcFile('sys/kernel/yama/ptrace_scope') ?? 0);
  return `ptrace is not permitted${scope > 0 ? ` (kernel.yama.ptrace_scope is ${scope})` : ''}`;
}
