import { expect, test } from 'vitest';
import { formatCommand } from '../formats/text.ts';
import { commandOf, planOf } from './plan.ts';
import { parseSweep } from './sweep-file.ts';

test.for([
  ['hosts: n[1-2]', '--hosts n1,n2 --engine mpi'],
  ['hosts: n[1-2]\ntransport: shm+tcp', '--hosts n1,n2 --engine mpi --transport shm+tcp'],
  [
    'mpi: module:gcc openmpi\nenv: { HWLOC_XMLFILE: /a }',
    "--engine mpi --mpi 'module:gcc openmpi' --env HWLOC_XMLFILE=/a",
  ],
  ['slurm: { nodes: 2 }', '--engine mpi --slurm --nodes 2'],
  ['slurm: true', '--engine mpi --slurm'],
])('an MPI cell with %j is a plain bench command', ([fields, words]) => {
  const sweep = parseSweep(`name: a\nbenchmark: latency\nengine: mpi\n${fields}`);
  expect(formatCommand(commandOf(planOf(sweep, sweep.fixed)))).toBe(`rankwatch bench latency ${words}`);
});
