import { isFrozen } from './freezer.ts';
import { listProcFolder, readProcFile, readProcLink, readTaskStat } from './proc.ts';

/** A pid alone can come to name another process. With its start time it cannot. */
export interface ProcessId {
  pid: number;
  startTime: number;
}

export function identify(pid: number): ProcessId | undefined {
  const stat = readTaskStat(pid);
  return stat && { pid, startTime: stat.startTime };
}

/** By this host's wall clock. The kernel gives it in hundredths of a second since it booted. */
export function startedAtMs({ startTime }: ProcessId): number {
  return Date.now() - Number.parseFloat(readProcFile('uptime') ?? '') * 1000 + startTime * 10;
}

export function statusOf({ pid, startTime }: ProcessId): 'alive' | 'stopped' | 'gone' {
  const stat = readTaskStat(pid);
  // A main thread that exits before the others is a zombie in a living process.
  const isDead = stat?.state === 'X' || (stat?.state === 'Z' && stat.threadCount <= 1);
  if (stat?.startTime !== startTime || isDead) return 'gone';
  const isAsleep = stat.state === 'S' || stat.state === 'D';
  const isStopped = isAsleep
    ? isFrozen(readProcFile(`${pid}/cgroup`) ?? '')
    : stat.state === 'T' || stat.state === 't';
  return isStopped ? 'stopped' : 'alive';
}

export function signalProcess(target: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (statusOf(target) !== 'gone') process.kill(target.pid, signal);
  } catch {
    // It ended after the check, or belongs to another user.
  }
}

export function ignoresSignal({ pid }: Pick<ProcessId, 'pid'>, signalNumber: number): boolean {
  const [, mask = '0'] = /^SigIgn:\s*(\w+)$/m.exec(readProcFile(`${pid}/status`) ?? '') ?? [];
  return (BigInt(`0x${mask}`) >> BigInt(signalNumber - 1)) % 2n === 1n;
}

export function descendantsOf(root: ProcessId): ProcessId[] {
  const children = new Map<number, ProcessId[]>();
  for (const pid of listProcFolder('') ?? []) {
    const stat = readTaskStat(pid);
    if (stat)
      children.set(stat.parent, [...(children.get(stat.parent) ?? []), { pid, startTime: stat.startTime }]);
  }
  const found = statusOf(root) === 'gone' ? [] : [root];
  for (const { pid } of found) found.push(...(children.get(pid) ?? []));
  return found.slice(1);
}

/** `tids` are its threads, each of which has children of its own. Only some kernels list them. */
export function childrenOf(pid: number, tids: readonly number[]): number[] {
  if (readProcFile('thread-self/children') === undefined)
    return (listProcFolder('') ?? []).filter((other) => readTaskStat(other)?.parent === pid);
  return tids.flatMap((tid) => readProcFile(`${pid}/task/${tid}/children`)?.match(/\d+/g) ?? []).map(Number);
}

/** Pids from another namespace, as in a container, mean nothing here. */
export function ownPidNamespace(): number {
  return Number(/\d+/.exec(readProcLink('self/ns/pid') ?? '')?.[0] ?? 0);
}

/** A terminal sends its Ctrl-C to the whole foreground group, and so to this process's children as well. */
export function isInTerminalForeground(): boolean {
  const stat = readTaskStat('self');
  return stat !== undefined && stat.group === stat.foregroundGroup;
}
