import { frameLabel, type Frame } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { interleave } from './frames.ts';

const EXTENSION = 'MPI.cpython-312-x86_64-linux-gnu.so';

const native = (name: string | null, module = 'python3.12'): Frame => ({ name, module, source: null });
const evaluator = native('_PyEval_EvalFrameDefault');
const start = [native('Py_RunMain'), native('__libc_start_main', 'libc.so.6')];

const python = (name: string, entry: 'is_entry' | 'is_shim_entry' | 'none' = 'none') => ({
  name,
  filename: '/home/ada/run.py',
  line: 7,
  is_entry: entry === 'is_entry',
  is_shim_entry: entry === 'is_shim_entry',
});

const namesOf = (frames: Frame[]) => frames.map(({ name }) => name);

const inCallback = [
  native('MPI_Recv', 'libmpi.so.40'),
  native('_PyObject_MakeTpCall'),
  evaluator,
  native('SNESSolve', 'libpetsc.so.3'),
  native('_PyEval_EvalFrameDefault.cold'),
  ...start,
];

test.for(['is_entry', 'is_shim_entry'] as const)(
  'a callback lies inside the library that called it, by %s',
  (entry) => {
    const frames = [
      python('exchange'),
      python('residual', entry),
      python('solve'),
      python('<module>', entry),
    ];
    expect(namesOf(interleave(inCallback, frames)).join(' ')).toBe(
      'MPI_Recv exchange residual SNESSolve solve <module> __libc_start_main',
    );
  },
);

test('where the stacks do not pair up, no native frame is placed between those of Python', () => {
  expect(namesOf(interleave(inCallback, [python('exchange'), python('<module>')])).join(' ')).toBe(
    'MPI_Recv exchange <module> __libc_start_main',
  );
});

test('an interpreter that runs bytecode by tail calls has no frame of the evaluator', () => {
  const frames = [native('MPI_Recv', 'libmpi.so.40'), native('_TAIL_CALL_CALL'), ...start];
  expect(namesOf(interleave(frames, [python('<module>')])).join(' ')).toBe(
    'MPI_Recv <module> __libc_start_main',
  );
});

test('a program that embeds Python keeps its own frames', () => {
  const frames = ['_PyEval_EvalFrameDefault', 'PyRun_SimpleString', 'main'].map((name) =>
    native(name, 'app'),
  );
  expect(interleave(frames, [python('<module>')]).map(frameLabel)).toEqual([
    '<module> (run.py:7)',
    'main (app)',
  ]);
});

test('a thread with no Python frames is left as it is', () => {
  expect(interleave(start, [])).toEqual(start);
});

test("a stripped extension's frames are one", () => {
  const frames = [native(null, EXTENSION), native(null, EXTENSION), evaluator];
  expect(namesOf(interleave(frames, [python('<module>')]))).toEqual([null, '<module>']);
});

test.for([
  ['__pyx_pw_6mpi4py_3MPI_4Comm_293allreduce', 'Comm.allreduce'],
  ['__pyx_pw_6mpi4py_3MPI_4Comm_3Get_rank.lto_priv.0', 'Comm.Get_rank'],
  ['__pyx_pw_6mpi4py_3MPI_15Init_thread', 'MPI.Init_thread'],
  ['__pyx_pw_8petsc4py_5PETSc_3Vec_1__init__', 'Vec.__init__'],
  ['__pyx_f_6mpi4py_3MPI_PyMPI_allreduce', '__pyx_f_6mpi4py_3MPI_PyMPI_allreduce'],
  ['__pyx_pw_odd', '__pyx_pw_odd'],
])("Cython's %s reads as %s", ([symbol = '', name]) => {
  expect(interleave([native(symbol, EXTENSION), evaluator], [python('<module>')])[0]?.name).toBe(name);
});
