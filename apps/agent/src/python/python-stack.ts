/** Makes the stacks of a process that runs Python read as Python. */
import { isDeepStrictEqual } from 'node:util';
import type { Stack } from '@rankwatch/core';
import { readProcFile } from '../host/proc.ts';
import { interleave } from './frames.ts';
import { dumpPythonThreads, type SpiedThread } from './py-spy.ts';
import { byThreadId } from './thread-ids.ts';

/** The interpreter, or an extension of one that is linked into the program. */
const PYTHON_FILE = /\/(lib)?python3[\d.]*[a-z]?(\.so[\d.]*)?( \(deleted\))?$|\.cpython-3\d/m;

/** A read fails now and then while a thread changes its frames. */
const ATTEMPTS = 3;

type Taken = Pick<Stack, 'threads' | 'problem' | 'missing'>;

/**
 * Python's stacks are read before and after the native ones. A thread whose frames differ between the two has moved,
 * so its native frames may belong to another line, and are left out.
 */
export async function withPythonFrames(pid: number, takeNative: () => Promise<Taken>): Promise<Taken> {
  if (!PYTHON_FILE.test(readProcFile(`${pid}/maps`) ?? '')) return await takeNative();
  const before = await readThreads(pid);
  const native = await takeNative();
  if (typeof before === 'string') return withoutPython(native, before);
  const after = await readThreads(pid);
  if (typeof after === 'string') return withoutPython(native, after);
  if (native.problem !== null) {
    const threads = [...after].map(([tid, { frames }]) => ({ tid, frames: interleave([], frames) }));
    return threads.some(({ frames }) => frames.length > 0)
      ? { threads, problem: null, missing: { frames: 'native', reason: native.problem } }
      : native;
  }
  const threads = native.threads.map(({ tid, frames }) => {
    const python = after.get(tid)?.frames ?? [];
    const hasMoved = python.length > 0 && !isDeepStrictEqual(python, before.get(tid)?.frames);
    return { tid, frames: interleave(hasMoved ? [] : frames, python) };
  });
  return { ...native, threads };
}

/** An interpreter that has shut down, or has not started, has no frames to miss. */
function withoutPython(native: Taken, reason: string): Taken {
  const isMissed = native.threads.some(({ frames }) => frames.some(({ name }) => name?.includes('PyEval_')));
  return isMissed ? { ...native, missing: { frames: 'Python', reason } } : native;
}

async function readThreads(pid: number, attempts = ATTEMPTS): Promise<Map<number, SpiedThread> | string> {
  const threads = await dumpPythonThreads(pid);
  if (typeof threads !== 'string') return byThreadId(pid, threads);
  return attempts > 1 && threads.includes('Failed to copy') ? await readThreads(pid, attempts - 1) : threads;
}
