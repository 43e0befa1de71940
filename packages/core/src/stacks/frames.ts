/** Folds the insides of MPI and of the C library out of a stack. */
import type { Frame, Stack } from '../model/outside.ts';

const PROBE = /^librankwatch-probe/;
const MPI_LIBRARIES =
  /^(libmpi|libpmpi|libopen-(pal|rte)|libmca_|mca_|libpmix|libevent|libuc[mpst]\b|libuct_|libfabric|lib(ibverbs|rdmacm|psm))/;
const C_LIBRARY = /^(libc[.-]|libpthread|ld-|ld\.so|linux-vdso|\[vdso)/;
const MPI_CALL = /^P?(MPIX?_[A-Z]\w*)$/;

const isIn = (pattern: RegExp, { module }: Frame): boolean => pattern.test(module ?? '');

export function mpiCallOf(frame: Frame): string | undefined {
  return MPI_CALL.exec(frame.name ?? '')?.[1];
}

const isMpi = (frame: Frame): boolean => mpiCallOf(frame) !== undefined || isIn(MPI_LIBRARIES, frame);

/** In MPI, in a library below it, or in the probe. */
export const isMpiCode = (frame: Frame): boolean => isMpi(frame) || isIn(PROBE, frame);

export const isInCLibrary = (frame: Frame): boolean => isIn(C_LIBRARY, frame);

/** `relax (app.c:12)`, or with no source line `read (libc.so.6)`. */
export function frameLabel({ name, module, source }: Frame): string {
  if (name === null) return source ?? `(${module ?? 'unknown code'})`;
  const place = source ?? module;
  return place === null ? name : `${name} (${place})`;
}

/**
 * Gives the probe's outermost frame the name of the call that the thread is known to be in, since a tail call may have
 * taken the library's own frame. In a callback, the outermost call is another.
 */
export function withCallNamed(frames: readonly Frame[], call: string): Frame[] {
  const entry = frames.findLastIndex((frame) => isIn(PROBE, frame));
  const isInCallback = frames
    .slice(0, Math.max(0, entry))
    .some((frame) => frame.module === frames[entry + 1]?.module && !isMpi(frame));
  return frames.map((frame, index) => (index === entry && !isInCallback ? { ...frame, name: call } : frame));
}

/**
 * From `main` or the thread's own start inwards. A rank that waits spins through MPI's insides, and never has the same
 * frames twice, so unless `isWhole` they fold into the call that it made.
 */
export function pathOf(frames: readonly Frame[], isWhole = false): Frame[] {
  const inwards = frames.toReversed();
  const main = inwards.findIndex(({ name }) => name === 'main');
  const start =
    main !== -1 ? main : inwards.findIndex((frame) => !isIn(C_LIBRARY, frame) && frame.name !== '_start');
  const path = inwards.slice(Math.max(0, start));
  const entry = path.findIndex(
    (frame) => isMpi(frame) || (isIn(PROBE, frame) && frame.name?.startsWith('mpi_')),
  );
  const own = (part: Frame[]): Frame[] => part.filter((frame) => !isIn(PROBE, frame) || mpiCallOf(frame));
  if (isWhole || entry === -1) return isWhole ? own(path) : foldSystemCall(own(path));

  const inside = path.slice(entry);
  // Some builds lose the call's own frame to a tail call, or have no name for it.
  const call = inside.map(mpiCallOf).find((name) => name !== undefined) ?? 'inside MPI';
  // MPI also calls back into the program: reductions, attribute callbacks and error handlers.
  const program = path[0]?.module;
  const callback = entry > 0 ? inside.findIndex((frame) => frame.module === program && !isMpi(frame)) : -1;
  const isStatic = inside[0]?.module === program;
  return [
    ...own(path.slice(0, entry)),
    { name: call, module: null, source: null },
    ...(callback > 0 && !isStatic ? foldSystemCall(own(inside.slice(callback))) : []),
  ];
}

/** The C library's insides say less than the function that the program called. */
function foldSystemCall(path: Frame[]): Frame[] {
  const last = path.findLastIndex((frame) => !isIn(C_LIBRARY, frame));
  const called = path[last + 1];
  if (last === -1 || !called) return path;
  const name = called.name?.replace(/^(__GI_)?_*(libc_|IO_)?|@.*$/g, '') ?? null;
  return [...path.slice(0, last + 1), { ...called, name, source: null }];
}

/** The main thread, and the others but for those that MPI's libraries started for themselves. */
export function programThreads({ threads }: Pick<Stack, 'threads'>): Stack['threads'] {
  return threads.filter(({ frames }, index) => {
    const start = frames.findLast((frame) => !isIn(C_LIBRARY, frame));
    return index === 0 || (start !== undefined && !isIn(MPI_LIBRARIES, start));
  });
}

/** The MPI call that a thread is in, or `inside MPI` where its stack does not name it. */
export function callInPath(path: readonly Frame[]): string | undefined {
  return (
    path.findLast(
      ({ name, module }) => module === null && (name === 'inside MPI' || MPI_CALL.test(name ?? '')),
    )?.name ?? undefined
  );
}
