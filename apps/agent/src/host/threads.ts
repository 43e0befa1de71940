import type { OutsideThread } from '@rankwatch/core';
import { listProcFolder, readProcFile, readTaskStat } from './proc.ts';

/** A thread that is runnable but got less than this share of the time only woke up for a moment. */
const RUNNING_SHARE = 0.02;

export interface HostThread {
  tid: number;
  cpuMs: number;
  activity: OutsideThread['activity'];
}

/** Returns a function that lists a process's living threads, or nothing where /proc does not show them. */
export function createThreadLister(pid: number): (clockMs: number) => HostThread[] | undefined {
  let earlier = { clockMs: 0, cpuMs: new Map<number, number>() };
  return (clockMs) => {
    const threads = listProcFolder(`${pid}/task`)?.flatMap((tid): HostThread[] => {
      const task = `${pid}/task/${tid}`;
      const stat = readTaskStat(task);
      // A thread that exits under this look may have started another that the listing missed, so it still counts.
      if (!stat) return [{ tid, cpuMs: 0, activity: 'running' }];
      if (stat.state === 'Z') return [];
      const usedMs = stat.cpuMs - (earlier.cpuMs.get(tid) ?? -Infinity);
      const isRunning = stat.state === 'R' && usedMs >= (clockMs - earlier.clockMs) * RUNNING_SHARE;
      return [{ tid, cpuMs: stat.cpuMs, activity: isRunning ? 'running' : describeSleep(task, stat.state) }];
    });
    earlier = { clockMs, cpuMs: new Map(threads?.map(({ tid, cpuMs }) => [tid, cpuMs])) };
    return threads;
  };
}

function describeSleep(task: string, state: string): HostThread['activity'] {
  if (state === 'D') return 'io';
  return readProcFile(`${task}/wchan`)?.includes('futex') ? 'locked' : 'sleeping';
}
