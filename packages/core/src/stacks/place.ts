/** Where a thread is, in the terms of the program's author. */
import type { Frame, Stack } from '../model/outside.ts';
import type { CodeRule } from '../model/run.ts';
import { isInCLibrary, isMpiCode, pathOf, spokenName } from './frames.ts';
import { createOwnCodeTest, isInInterpreter } from './own-code.ts';

/** What only carries a call from one language to another. */
const BINDING = /\.cpython-|\.abi3\.so|^libffi|\/mpi4py\//;

export interface Place {
  /** The innermost frame of the program's own code. */
  frame: Frame;
  /** The library's function that it called. Null where it called MPI or the C library itself, or nothing. */
  called: Frame | null;
  /** That call has led into MPI. */
  isInMpi: boolean;
  /** With nothing between the two. */
  isDirect: boolean;
}

/** Of the main thread, unless another is named. Nothing where no frame is the program's. */
export function placeOf(
  { threads }: Pick<Stack, 'threads'>,
  rule: CodeRule | undefined,
  tid = threads[0]?.tid,
): Place | undefined {
  const frames = threads.find((thread) => thread.tid === tid)?.frames ?? [];
  const index = frames.findIndex(createOwnCodeTest(threads[0]?.frames ?? [], rule));
  const frame = frames[index];
  if (!frame) return undefined;
  const inwards = frames.slice(0, index).toReversed();
  // A function that ends in a call of another may have left that one's frame, with no name, in place of its own.
  const next = inwards.find(
    (each, depth) =>
      isMpiCode(each) || (each.name !== null && !isBinding(each)) || (depth === 0 && isPythonMethod(each)),
  );
  const isDirect = inwards[0] !== undefined && isMpiCode(inwards[0]);
  const isLibrary = next !== undefined && !isMpiCode(next) && !isInCLibrary(next);
  return { frame, called: isLibrary ? next : null, isInMpi: inwards.some(isMpiCode), isDirect };
}

/** The library function that the program called. A Python function goes by its module too: `queue.get`. */
export function calledName({ called }: Place): string | undefined {
  if (!called?.name) return undefined;
  const module = /([^/]+?)(?:\/__init__)?\.py$/.exec(called.sourcePath?.slice(-256) ?? '')?.[1];
  return module === undefined ? spokenName(called.name) : `${module}.${called.name}`;
}

/** As `pathOf`, but it ends at the library function that the program called. */
export function pathToPlace(
  stack: Pick<Stack, 'threads'>,
  rule: CodeRule | undefined,
  { tid, frames }: Stack['threads'][number],
): Frame[] {
  const called = placeOf(stack, rule, tid)?.called;
  return pathOf(called ? frames.slice(frames.lastIndexOf(called)) : frames);
}

/** An extension's entry point, where the agent has found the name that Python knows it by: `Vec.norm`. */
function isPythonMethod({ name, module }: Frame): boolean {
  return BINDING.test(module ?? '') && /^\w+\.\w+$/.test(name ?? '');
}

function isBinding(frame: Frame): boolean {
  return isInInterpreter(frame) || BINDING.test(frame.module ?? frame.sourcePath ?? '');
}
