/** Puts a thread's Python frames in the place of the interpreter's own. */
import path from 'node:path';
import { isInInterpreter, limits, truncate, type Frame } from '@rankwatch/core';
import type { SpiedThread } from './py-spy.ts';

/** The compiler may split it, and name the parts `.cold` or `.constprop.0`. */
const EVALUATOR = /^_PyEval_EvalFrameDefault(\.|$)/;

const runsBytecode = ({ name }: Frame): boolean => EVALUATOR.test(name ?? '');

/** By name too, for a program that has the interpreter linked into it. */
const isInterpreters = (frame: Frame): boolean =>
  isInInterpreter(frame) || (frame.module !== null && /^_?Py[A-Z_]/.test(frame.name ?? ''));

/** A stripped extension has many frames with no name, of which the outermost says as much as all. */
function shown(frame: Frame, index: number, frames: readonly Frame[]): Frame[] {
  const isRepeat =
    frame.name === null && frame.module?.includes('.cpython-') && frames[index + 1]?.module === frame.module;
  return isRepeat || isInterpreters(frame) ? [] : [withCythonName(frame)];
}

export function pythonFrame(name: string, file: string, line: number): Frame {
  const shortName = truncate(path.basename(file), limits.nameLength - 12);
  return {
    name: truncate(name, limits.nameLength),
    module: null,
    source: line > 0 ? `${shortName}:${line}` : shortName,
    sourcePath: truncate(file, limits.textLength),
    ...(line > 0 && { line }),
  };
}

/**
 * Both are innermost first. Each native frame of the evaluator runs one Python frame that native code called, and all
 * that this one called in turn. Where the two stacks do not pair up so, the native frames between Python's are left out.
 */
export function interleave(native: readonly Frame[], python: SpiedThread['frames']): Frame[] {
  if (python.length === 0) return [...native];
  const runs: Frame[][] = [[]];
  for (const [index, { name, filename, line, is_entry, is_shim_entry }] of python.entries()) {
    runs.at(-1)?.push(pythonFrame(name, filename, line));
    if ((is_entry || is_shim_entry) && index < python.length - 1) runs.push([]);
  }
  if (native.filter(runsBytecode).length === runs.length)
    return native.flatMap((frame, index) =>
      runsBytecode(frame) ? (runs.shift() ?? []) : shown(frame, index, native),
    );

  const innermost = native.findIndex(native.some(runsBytecode) ? runsBytecode : isInterpreters);
  if (innermost === -1) return [...native.flatMap(shown), ...runs.flat()];
  return [
    ...native.slice(0, innermost).flatMap(shown),
    ...runs.flat(),
    ...native.slice(native.findLastIndex(isInterpreters)).flatMap(shown),
  ];
}

/** Cython's entry point `__pyx_pw_6mpi4py_3MPI_4Comm_293allreduce` is the method that Python calls `Comm.allreduce`. */
function withCythonName(frame: Frame): Frame {
  let rest = /^__pyx_pw_(\w+)(\.|$)/.exec(frame.name ?? '')?.[1];
  let scope: string | undefined;
  // Each scope has its length before it. The function has only a serial number.
  while (rest !== undefined) {
    const [, digits = '', name = ''] = /^(\d*)(.*)/.exec(rest) ?? [];
    const length = Number(digits);
    if (length === 0 || !/^_\d/.test(name.slice(length)))
      return scope === undefined || name === '' ? frame : { ...frame, name: `${scope}.${name}` };
    scope = name.slice(0, length);
    rest = name.slice(length + 1);
  }
  return frame;
}
