import type { OutsideThread } from '@rankwatch/core';
import { listProcFolder, readProcFile, readTaskStat } from './proc.ts';

/** A runnable thread that has slept since the last look, and got less than this share of the time, only woke up for a moment. */
export const RUNNING_SHARE = 0.02;

const MAX_THREADS = 4096;

export interface HostThread {
  tid: number;
  cpuMs: number;
  activity: OutsideThread['activity'];
}

interface Usage {
  cpuMs: number;
  /** How often the thread has gone to sleep. Only read while it is runnable. */
  sleeps: number | undefined;
}

/** Returns a function that lists a process's living threads, or nothing where /proc does not show them, or there are too many. */
export function createThreadLister(pid: number): (clockMs: number) => HostThread[] | undefined {
  let earlier = { clockMs: 0, usage: new Map<number, Usage>() };
  return (clockMs) => {
    const usage = new Map<number, Usage>();
    const tids = listProcFolder(`${pid}/task`);
    if (tids && tids.length > MAX_THREADS) return undefined;
    const threads = tids?.flatMap((tid): HostThread[] => {
      const task = `${pid}/task/${tid}`;
      const stat = readTaskStat(task);
      // A thread that exits under this look may have started another that the listing missed, so it still counts.
      if (!stat) return [{ tid, cpuMs: 0, activity: 'running' }];
      const { state, cpuMs } = stat;
      if (state === 'Z') return [];
      const now = { cpuMs, sleeps: state === 'R' ? countSleeps(task) : undefined };
      usage.set(tid, now);
      const isRunning = state === 'R' && !onlyWoke(earlier.usage.get(tid), now, clockMs - earlier.clockMs);
      return [{ tid, cpuMs, activity: isRunning ? 'running' : describeSleep(task, state) }];
    });
    earlier = { clockMs, usage };
    return threads;
  };
}

/** The share alone would not do: on a crowded host, a thread that computes may get no time at all. */
function onlyWoke(before: Usage | undefined, now: Usage, elapsedMs: number): boolean {
  return (
    before !== undefined &&
    before.sleeps !== now.sleeps &&
    now.cpuMs - before.cpuMs < elapsedMs * RUNNING_SHARE
  );
}

export function countSleeps(task: string): number {
  return Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(readProcFile(`${task}/status`) ?? '')?.[1]);
}

function describeSleep(task: string, state: string): HostThread['activity'] {
  // Lustre sleeps in `I`, which is `D` without counting towards the load.
  if (state === 'D' || state === 'I') return 'io';
  return readProcFile(`${task}/wchan`)?.includes('futex') ? 'locked' : 'sleeping';
}
