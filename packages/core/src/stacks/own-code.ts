/** Tells the program's own frames from its libraries'. docs/places.md gives the rule in words. */
import type { Frame } from '../model/outside.ts';
import type { CodeRule } from '../model/run.ts';
import { isInCLibrary, isMpiCode } from './frames.ts';

const SHARED_OBJECT = /\.so(\.|$)/;
const INTERPRETER = /^(lib)?(python|pypy)[\d.]*[a-z]?(\.so|$)/;
const PYTHON_LIBRARY = /\/(site|dist)-packages\/|\/lib(64)?\/python\d[\d.]*t?\/|^<frozen /;

/** Where systems, sites and package managers install. */
const INSTALLED =
  /^\/(usr|lib\w*|opt|nix|gnu|cvmfs|sw|apps?|software)\/|\/(\.?spack|easybuild|\w*conda\d?|\w*mamba\w*|miniforge\d?|(site|dist)-packages)\//;
const INSTALLED_HEADER = /\/include\//;

/** Libraries wherever they lie, since users often build them for themselves. */
const KNOWN_FILES =
  /^lib(hdf5|p?netcdf|adios|pio[cf]|cgns|petsc|slepc|HYPRE|superlu|\w?mumps|p?arpack|scalapack|blacs|(open|c)?blas|lapack|mkl_|elpa|fftw|p4est|(par)?metis|(pt)?scotch|sundials|kokkos|teuchos|[te]petra|zoltan|boost_|caf_|gfortran|ifcore|flang|stdc\+\+|c\+\+|gcc_s|[gi]?omp|tbb|cuda|nccl|rccl|amdhip|ffi|[atl]san|m[.-])/;
/** The same when they are linked statically, or inlined from headers. */
const KNOWN_FUNCTIONS =
  /^(H5[A-Z_]|h5[a-z]+_[cf]_?$|nc(mpi)?_(put|get|open|create|close|def|enddef|sync)|nf(90|mpi)?_|Petsc[A-Z]|(Mat|Vec|KSP|SNES|TS|DM|PC)[A-Z][a-z]\w*_[A-Z]|HYPRE_|hypre_|fftw[fl]?_|_gfortran_|GOMP_|__kmp|(std|__gnu_cxx|boost|Kokkos|H5|MPI)::|_start$|__libc_)/;
const KNOWN_SOURCES = /\/(petsc|slepc)[-\d.]*\/(src\/(?!.*\/(tutorials|tests)\/)|include\/)/;

export const isPythonFrame = ({ module, source }: Frame): boolean => module === null && source !== null;

export const isInSharedObject = ({ module }: Frame): boolean => SHARED_OBJECT.test(module ?? '');

export const isInInterpreter = ({ module }: Pick<Frame, 'module'>): boolean => INTERPRETER.test(module ?? '');

/** `frames` are those of the process's main thread, whose outermost show which file was started. */
export function createOwnCodeTest(frames: readonly Frame[], rule?: CodeRule): (frame: Frame) => boolean {
  const started = frames.findLast(({ module }) => module !== null && !SHARED_OBJECT.test(module));
  // An installed application keeps most of its code in a library beside it.
  const prefix =
    started && !isInInterpreter(started)
      ? /^(.+\/)s?bin\/[^/]+$/.exec(started.modulePath ?? '')?.[1]
      : undefined;
  // A library that is linked statically seldom has lines where the program has.
  const withLines = new Set(
    frames
      .filter((frame) => frame.source !== null && isOwnByDefault(frame, prefix))
      .map(({ module }) => module),
  );
  return (frame) => {
    if (isMpiCode(frame) || isInCLibrary(frame)) return false;
    if (matchesAny(rule?.ownCode, frame)) return true;
    if (matchesAny(rule?.libraries, frame) || (frame.source === null && withLines.has(frame.module)))
      return false;
    return isOwnByDefault(frame, prefix);
  };
}

function isOwnByDefault(frame: Frame, programPrefix: string | undefined): boolean {
  const { name, module, modulePath, sourcePath = '' } = frame;
  if (isPythonFrame(frame)) return !PYTHON_LIBRARY.test(sourcePath);
  if (module === null || isInInterpreter(frame)) return false;
  if (KNOWN_FUNCTIONS.test(name ?? '') || KNOWN_SOURCES.test(sourcePath)) return false;
  const isForeign = (path: string): boolean =>
    INSTALLED.test(path) && !(programPrefix !== undefined && path.startsWith(programPrefix));
  if (INSTALLED_HEADER.test(sourcePath) && (sourcePath.startsWith('/usr/include/') || isForeign(sourcePath)))
    return false;
  if (!isInSharedObject(frame)) return true;
  return modulePath !== undefined && !KNOWN_FILES.test(module) && !isForeign(modulePath);
}

/** A pattern with a slash is for paths, and takes in what lies below. One without is for the names of files and functions. */
function matchesAny(patterns: readonly string[] = [], frame: Frame): boolean {
  const { name, module, modulePath, source, sourcePath } = frame;
  return patterns.some((pattern) =>
    pattern.includes('/')
      ? [modulePath, sourcePath].some((path) => path && liesAt(pattern, path))
      : [name, module, source?.replace(/:\d+$/, '')].some((text) => text && matches(pattern, text)),
  );
}

/** A relative pattern may begin at any folder. */
function liesAt(pattern: string, path: string): boolean {
  const whole = pattern.replace(/^(\.\/)?(?=[^/*])/, '*/').replace(/\/$/, '');
  return matches(whole, path) || matches(`${whole}/*`, path);
}

/** `*` stands for anything. Not by a regular expression, which a user's pattern could keep busy for ever. */
function matches(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return pattern === text;
  let at = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && at <= text.length - last.length;
}
