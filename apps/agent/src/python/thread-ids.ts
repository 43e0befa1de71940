import { listProcFolder, readProcFile, readProcMemory } from '../host/proc.ts';
import type { SpiedThread } from './py-spy.ts';

/** Where glibc keeps a thread's id, in the structure that its `pthread_t` points to. */
const TID_OFFSETS: Partial<Record<NodeJS.Architecture, number>> = { x64: 720, arm64: 208 };

/** Keys threads by the ids that this host's /proc has for them, and leaves out any that it does not have. */
export function byThreadId(pid: number, threads: readonly SpiedThread[]): Map<number, SpiedThread> {
  const ids = new Map(listProcFolder(`${pid}/task`)?.map((tid) => [idInOwnNamespace(pid, tid), tid]));
  return new Map(
    threads.flatMap((thread) => {
      const tid = ids.get(thread.os_thread_id ?? readThreadId(pid, thread.thread_id) ?? 0);
      return tid === undefined ? [] : [[tid, thread] as const];
    }),
  );
}

function idInOwnNamespace(pid: number, tid: number): number {
  return Number(/^NSpid:.*\s(\d+)$/m.exec(readProcFile(`${pid}/task/${tid}/status`) ?? '')?.[1] ?? tid);
}

function readThreadId(pid: number, pthread: number): number | undefined {
  const offset = TID_OFFSETS[process.arch];
  if (offset === undefined || !Number.isSafeInteger(pthread) || pthread <= 0) return undefined;
  const bytes = readProcMemory(pid, BigInt(pthread + offset), 4);
  return bytes?.length === 4 ? bytes.readInt32LE() : undefined;
}
