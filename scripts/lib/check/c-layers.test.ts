import { expect, test } from 'vitest';
import { layerProblems } from './c-layers.js';

const problemsIn = (files: Record<string, string>, ...symbols: string[]) =>
  layerProblems(new Map(Object.entries(files)), symbols.join('\n'));

const headers = { 'telemetry/segment.h': '', 'probe/probe.h': '', 'transport/engine.h': '' };

test.each([
  ['probe/mpi/send.c', '"telemetry/segment.h"', 0],
  ['probe/mpi/send.c', '"../probe.h"', 0],
  ['probe/mpi/send.c', '<stdio.h>', 0],
  ['tests/probe_test.c', '"probe/probe.h"', 0],
  ['probe/mpi/send.c', '"../../transport/engine.h"', 1],
  ['transport/engine.c', '<probe/probe.h>', 1],
  ['telemetry/writer.c', '"probe/probe.h"', 1],
])('%s including %s makes %i problems', (file, header, count) => {
  expect(problemsIn({ ...headers, [file]: `#include ${header}` })).toHaveLength(count);
});

test('headers that include each other are a cycle', () => {
  const problems = problemsIn({ 'probe/a.h': '#include "b.h"', 'probe/b.h': '#include "probe/a.h"' });

  expect(problems).toEqual([expect.stringContaining('cycle among probe/a, probe/b\n')]);
});

test('so are files that call each other, without the file that leads to them', () => {
  const calls = ['probe/a.o: rw_a T 0 1', 'probe/a.o: rw_b U', 'probe/b.o: rw_b T 0 1', 'probe/c.o: rw_a U'];

  expect(problemsIn({}, ...calls)).toEqual([]);
  expect(problemsIn({}, ...calls, 'probe/b.o: rw_a U')).toEqual([
    expect.stringMatching(/^cycle among probe\/a, probe\/b\n.*probe\/b\.c uses rw_a/s),
  ]);
});
