/** The probe is built without mpi.h, so nothing but this holds its table of calls to MPI's own declarations. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mpich5, mpiEnvironment } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';

/** What the parameter at each field's position must look like. */
const MESSAGE = [/^int \w*count$/, /^MPI_Datatype \w+$/, /^int (dest|source)$/, /^int \w*tag$/];
const FIELDS: Record<string, RegExp[]> = {
  send: MESSAGE,
  receive: MESSAGE,
  comm: [/^MPI_(Comm|Win|File) \*?\w+$/],
  output: [/^MPI_(Comm|Win|File|Session|Datatype|Group) \*\w+$/],
  root: [/^int root$/],
  label: [/tag$|name$|^int color$/],
  reorder: [/^int reorder$/],
  request: [/^MPI_Request /],
  count: [/^int (in)?count$/],
  found: [/^int \*flag$/],
  done_count: [/^int \*outcount$/],
  indices: [/^int (\*inde?x|array_of_indices\[\])$/],
  status: [/^MPI_Status /],
  target: [/^int (target_)?rank$/],
  mode: [/^int lock_type$/],
  group: [/^MPI_Group \w+$/],
};

function preprocess(compiler: string, source: string): string {
  const native = join(import.meta.dirname, '../../packages/native');
  return execFileSync(compiler, ['-E', '-P', `-I${native}`, '-x', 'c', '-'], {
    input: source,
    encoding: 'utf8',
    env: { ...process.env, ...mpiEnvironment },
    maxBuffer: 1 << 26,
  });
}

/** Each function's parameters, by its name. */
function readDeclarations(): Map<string, string[]> {
  const header = preprocess(mpich5.mpicc, '#include <mpi.h>');
  return new Map(
    [...header.matchAll(/\bint (MPI_\w+) ?\(([^)]*)\)/g)].map(([, name, list]) => [
      name!,
      list === 'void' ? [] : list!.split(',').map((parameter) => parameter.trim().replace(/^const /, '')),
    ]),
  );
}

const sumOf = (terms: string) => terms.split('+').reduce((total, term) => total + Number(term), 0);

function readRows(): { call: string; arity: number; fields: string }[] {
  const source = '#define CALL(Name, arity, ...) @Name; arity; __VA_ARGS__\n#include "probe/mpi/calls.def"';
  const rows = preprocess('gcc', source).split('@').slice(1);
  return rows
    .map((row) => row.split(';'))
    .map(([name, arity, fields]) => ({ call: `MPI_${name!.trim()}`, arity: sumOf(arity!), fields: fields! }));
}

test('every row takes as many arguments as MPI declares, in its large-count form too', ({ skip }) => {
  requireTools(skip, mpich5.mpicc);
  const declared = readDeclarations();
  const rows = readRows();
  const large = rows
    .map((row) => ({ ...row, call: `${row.call}_c` }))
    .filter(({ call }) => declared.has(call));

  expect(rows.length).toBeGreaterThan(200);
  expect(large.length).toBeGreaterThan(100);
  expect([...rows, ...large].filter(({ call, arity }) => declared.get(call)?.length !== arity)).toEqual([]);
});

test('every position in the table names a parameter of the right kind', ({ skip }) => {
  requireTools(skip, mpich5.mpicc);
  const declared = readDeclarations();

  const checks = readRows().flatMap(({ call, fields }) =>
    [...fields.matchAll(/\.(\w+) = (?:\{([\d, ]+)\}|(\d+(?: \+ \d)?))/g)].flatMap(([, field, list, sum]) => {
      const positions = (list ?? sum!).split(',').map(sumOf);
      return (FIELDS[field!] ?? []).flatMap((pattern, index) =>
        positions[index]
          ? [{ call, field, pattern, parameter: declared.get(call)![positions[index] - 1] }]
          : [],
      );
    }),
  );

  expect(checks.length).toBeGreaterThan(500);
  expect(checks.filter(({ pattern, parameter }) => !pattern.test(parameter ?? ''))).toEqual([]);
});
