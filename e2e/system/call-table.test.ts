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
  output: [/^MPI_(Comm|Win|File) \*\w+$/],
  root: [/^int root$/],
  label: [/tag$|name$/],
  request: [/^MPI_Request /],
  count: [/^int (in)?count$/],
  found: [/^int \*flag$/],
  done_count: [/^int \*outcount$/],
  indices: [/^int (\*inde?x|array_of_indices\[\])$/],
  status: [/^MPI_Status /],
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

const parametersIn = (source: string) =>
  new Map(
    [...source.matchAll(/\bint (MPI_\w+) ?\(([^)]*)\)/g)].map(([, name, list]) => [
      name!,
      list!.split(',').map((parameter) => parameter.trim().replace(/^const /, '')),
    ]),
  );

test('every wrapper takes as many arguments as MPI declares', ({ skip }) => {
  requireTools(skip, mpich5.mpicc);
  const declared = parametersIn(preprocess(mpich5.mpicc, '#include <mpi.h>'));
  const wrapped = [...parametersIn(preprocess('gcc', '#include "probe/mpi/c_entries.c"'))];

  expect(wrapped.length).toBeGreaterThan(300);
  expect(wrapped.filter(([name, list]) => declared.get(name)?.length !== list.length)).toEqual([]);
});

test('every position in the table names a parameter of the right kind', ({ skip }) => {
  requireTools(skip, mpich5.mpicc);
  const declared = parametersIn(preprocess(mpich5.mpicc, '#include <mpi.h>'));
  const rows = preprocess('gcc', '#include "probe/mpi/call.c"').split('.name = "MPI_" "').slice(1);

  const checks = rows.flatMap((row) => {
    const call = `MPI_${row.slice(0, row.indexOf('"'))}`;
    return [...row.matchAll(/\.(\w+) = (?:\{([\d, ]+)\}|(\d+(?: \+ \d)?))/g)].flatMap(
      ([, field, list, sum]) => {
        const positions = (list ?? sum!)
          .split(',')
          .map((terms) => terms.split('+').reduce((total, term) => total + Number(term), 0));
        return (FIELDS[field!] ?? []).flatMap((pattern, index) =>
          positions[index]
            ? [{ call, field, pattern, parameter: declared.get(call)![positions[index] - 1] }]
            : [],
        );
      },
    );
  });

  expect(checks.length).toBeGreaterThan(500);
  expect(checks.filter(({ pattern, parameter }) => !pattern.test(parameter ?? ''))).toEqual([]);
});
