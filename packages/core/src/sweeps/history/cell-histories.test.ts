import { expect, test } from 'vitest';
import { parseSweep } from '../sweep-file.ts';
import { cellsOf, nameCell } from '../sweep.ts';
import { CellHistories } from './cell-histories.ts';
import { definitionOf, variantOf } from './identity.ts';

/** One run of each file. Gives the names of each cell of the last run that continues an earlier one. */
function continued(...files: string[]): string[] {
  const histories = new CellHistories();
  files.forEach((file, at) => {
    const sweep = parseSweep(`{ name: s, ${file} }`);
    const cells = cellsOf(sweep).map((values) => variantOf(nameCell(values), values, definitionOf(sweep)));
    histories.add({ run: String(at), at }, cells);
  });
  return histories.all
    .filter((history) => history.length > 1 && history.at(-1)?.at === files.length - 1)
    .map((history) => history.map(({ variant }) => variant.name).join(' → '));
}

const BANDWIDTH = 'benchmark: bandwidth';
const ALLREDUCE = 'benchmark: allreduce';

test.for([
  [BANDWIDTH, 'benchmark: latency'],
  [ALLREDUCE, `${ALLREDUCE}, np: 4`],
  [ALLREDUCE, `${ALLREDUCE}, hosts: 'n[1-4]'`],
  [BANDWIDTH, `${BANDWIDTH}, window: 1`],
  [BANDWIDTH, `${BANDWIDTH}, engine: mpi`],
  ['command: ./osu_bw', 'command: ./osu_bw D D'],
  ["command: 'mpirun -np {np} a', np: 2", "command: 'mpirun -np {np} a', np: 4"],
  ['command: srun a, slurm: true, np: 2', 'command: srun a, slurm: true, np: 4'],
  [BANDWIDTH, `${BANDWIDTH}, matrix: { window: [1, 2] }`],
  [BANDWIDTH, `${BANDWIDTH}, matrix: { env.UCX_TLS: [tcp, sm] }`],
  [BANDWIDTH, `${BANDWIDTH}, matrix: { transport: [shm, shm+tcp] }`],
])('%s is not continued by %s', (files) => {
  expect(continued(...files)).toEqual([]);
});

test.for([
  [BANDWIDTH, `${BANDWIDTH}, np: 2, window: 64, engine: core`, ['all → all']],
  [BANDWIDTH, `${BANDWIDTH}, transport: tcp, sizes: 8, env: { UCX_TLS: tcp }, repeats: 3`, ['all → all']],
  [
    "command: 'a -m {sizes}', sizes: 8, mpi: /a",
    "command: 'a -m {sizes}', sizes: 16, mpi: /b",
    ['all → all'],
  ],
  [ALLREDUCE, `${ALLREDUCE}, matrix: { np: [2, 4], engine: [mpi, core] }`, ['all → engine=core np=2']],
  [BANDWIDTH, `${BANDWIDTH}, matrix: { transport: [tcp, shm] }`, ['all → transport=shm']],
  [
    `${BANDWIDTH}, eagerLimit: 8K`,
    `${BANDWIDTH}, matrix: { eagerLimit: [4096, 8192] }`,
    ['all → eagerLimit=8192'],
  ],
  ['command: a, env: { X: 1 }', 'command: a, matrix: { env.X: [0, 1] }', ['all → env.X=1']],
  ['command: ./osu_bw', "command: './osu_{test}', matrix: { test: [latency, bw] }", ['all → test=bw']],
  ['command: a -d ib0', "command: 'a -d {device}', matrix: { device: [ib0, ib1] }", ['all → device=ib0']],
  [
    `${BANDWIDTH}, matrix: { transport: [tcp, shm] }`,
    `${BANDWIDTH}, transport: tcp`,
    ['transport=tcp → all'],
  ],
  [
    `${ALLREDUCE}, matrix: { np: [2, 4] }`,
    `${ALLREDUCE}, matrix: { np: [2, 4, 8], pin: [false, true] }`,
    ['np=2 → np=2 pin=true', 'np=4 → np=4 pin=true'],
  ],
] as const)('%s is continued by %s', ([before, after, names]) => {
  expect(continued(before, after)).toEqual(names);
});

test('a test that comes back goes on where it was', () => {
  expect(continued(BANDWIDTH, `${BANDWIDTH}, window: 1`, BANDWIDTH)).toEqual(['all → all']);
  const axis = `${BANDWIDTH}, matrix: { transport: [tcp, shm] }`;
  expect(continued(BANDWIDTH, axis, `${BANDWIDTH}, transport: tcp`, axis)).toEqual([
    'all → transport=shm → transport=shm',
    'transport=tcp → all → transport=tcp',
  ]);
});
