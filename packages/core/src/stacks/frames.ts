/** Folds the insides of MPI and of the C library out of a stack. */
import type { Frame, Stack } from '../model/outside.ts';

const PROBE = /^librankwatch-probe/;
const MPI_LIBRARIES =
  /^(libp?mpi(ch)?(fort|cxx|f90)?[._-]|libopen-(pal|rte)|libmca_|mca_|libpmix|libevent|libuc[mpst]\b|libuct_|libfabric|lib(ibverbs|rdmacm|psm))/;
const C_LIBRARY = /^(libc[.-]|libpthread|ld-|ld\.so|linux-vdso|\[vdso)/;
const MPI_CALL = /^P?(MPIX?_[A-Z]\w*)$/;

/** Stands for the middle of a stack that is too deep to keep. */
export const GAP_FRAME: Frame = { name: '…', module: null, source: null };

const isIn = (pattern: RegExp, { module }: Frame): boolean => pattern.test(module ?? '');

function mpiCallOf(frame: Frame): string | undefined {
  return MPI_CALL.exec(frame.name ?? '')?.[1];
}

const isMpi = (frame: Frame): boolean => mpiCallOf(frame) !== undefined || isIn(MPI_LIBRARIES, frame);

const OPENBLAS = /^lib(scipy_)?openblas(64_)?[po]?(-[\w.-]+)?\.so/;
/** A proof rests on these, so they are whole names. */
const STARTS_OWN_THREADS = /^(libopen-(pal|rte)|libpmix|libucs|libfabric|mca_pmix_\w+)\.so/;

/** MPI started the thread for itself, or OpenBLAS did, as NumPy has it do. It never runs the program's code. */
export function isLibraryThread(frames: readonly Frame[]): boolean {
  const outermost = frames.at(-1);
  const start = frames.findLast((frame) => !isIn(C_LIBRARY, frame));
  // A stack that ends elsewhere was not unwound to its start.
  if (!outermost || !start || !isIn(C_LIBRARY, outermost)) return false;
  return isIn(OPENBLAS, start) || isIn(STARTS_OWN_THREADS, start);
}

/** In MPI, in a library below it, or in the probe. */
export const isMpiCode = (frame: Frame): boolean => isMpi(frame) || isIn(PROBE, frame);

export const isInCLibrary = (frame: Frame): boolean => isIn(C_LIBRARY, frame);

/** gfortran's entry points for coarray statements that are not named after them. */
const COARRAY_STATEMENTS = new Map([
  ['register', 'allocate'],
  ['deregister', 'deallocate'],
  ['init', 'coarray start-up'],
  ['finalize', 'end program'],
]);

/** The function's name, or for a compiler's run-time library what the program says to call it: `co_sum`, `sync all`. */
export function spokenName(name: string): string {
  const [, isCoarray, entry] = /^_gfortran_(caf_)?(\w+)$/.exec(name) ?? [];
  if (entry === undefined) return name;
  if (!isCoarray) return /^st_(read|write|open|close|flush|inquire|rewind)/.exec(entry)?.[1] ?? name;
  if (/^(send|get)/.test(entry)) return 'coarray access';
  const statement = entry.replace(/_(str|numeric)$/, '');
  return COARRAY_STATEMENTS.get(entry) ?? (/^(co|atomic)_/.test(entry) ? entry : statement.replace('_', ' '));
}

/** What stands for a source line where there is none: `relax, app+0x11a9`, or `app+0x11a9`. */
export function offsetLabel({ name, module, offset }: Pick<Frame, 'name' | 'module' | 'offset'>): string {
  const place = `${module ?? 'unknown code'}${offset === undefined ? '' : `+0x${offset.toString(16)}`}`;
  return name === null ? place : `${spokenName(name)}, ${place}`;
}

/** `relax (app.c:12)`, with no source line `read (libc.so.6)`, and with no name `(app+0x11a9)`. */
export function frameLabel(frame: Frame): string {
  const { name, module, source } = frame;
  if (name === null) return source ?? `(${offsetLabel(frame)})`;
  const place = source ?? module;
  return place === null ? spokenName(name) : `${spokenName(name)} (${place})`;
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
  // A stripped program has no name for its entry point, which calls the C library's start-up.
  const isEntryPoint = (frame: Frame, index: number): boolean =>
    frame.name === '_start' || (index === 0 && !!inwards[1]?.name?.startsWith('__libc_start_main'));
  const start =
    main !== -1
      ? main
      : inwards.findIndex((frame, index) => !isIn(C_LIBRARY, frame) && !isEntryPoint(frame, index));
  const path = inwards.slice(Math.max(0, start));
  const entry = path.findIndex(
    (frame) => isMpi(frame) || (isIn(PROBE, frame) && frame.name?.startsWith('mpi_')),
  );
  // A line of the probe's source would pass for one of the program's.
  const own = (part: Frame[]): Frame[] =>
    part.flatMap((frame) =>
      isIn(PROBE, frame) ? (mpiCallOf(frame) ? { ...frame, source: null } : []) : frame,
    );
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
  const name = called.name?.replace(/^(__GI_)?_*(libc_|IO_)?|_internal$|@.*$/g, '') ?? null;
  return [...path.slice(0, last + 1), { ...called, name, source: null }];
}

/** The main thread, and the others but for those that MPI's libraries or OpenBLAS started for themselves. */
export function programThreads({ threads }: Pick<Stack, 'threads'>): Stack['threads'] {
  return threads.filter(({ frames }, index) => {
    const start = frames.findLast((frame) => !isIn(C_LIBRARY, frame));
    return index === 0 || (start !== undefined && !isIn(MPI_LIBRARIES, start) && !isIn(OPENBLAS, start));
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
