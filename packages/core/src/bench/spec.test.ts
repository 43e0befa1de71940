import { expect, test } from 'vitest';
import { benchCommand } from './command.ts';
import { completeSpec, placeRanks, transportsOf } from './spec.ts';

test('defaults follow from the benchmark, the hosts and the provider', () => {
  expect(completeSpec({ benchmark: 'latency' })).toMatchObject({ np: 2, transport: 'shm+tcp', window: 64 });
  expect(completeSpec({ benchmark: 'barrier', sizes: [8] }).sizes).toEqual([0]);
  expect(completeSpec({ benchmark: 'bcast', sizes: [8, 1, 8] }).sizes).toEqual([1, 8]);
  expect(completeSpec({ benchmark: 'pairs', hosts: ['a', 'b', 'c'], provider: 'verbs' })).toMatchObject({
    np: 3,
    transport: 'ofi',
    sizes: [2 ** 20],
  });
});

test('a run on one host opens no transport to others', () => {
  expect(transportsOf(completeSpec({ benchmark: 'latency' }))).toEqual({ inside: 'shm', between: null });
  expect(transportsOf(completeSpec({ benchmark: 'latency', hosts: ['a', 'b'], transport: 'tcp' }))).toEqual({
    inside: 'tcp',
    between: 'tcp',
  });
});

test.for([
  [{ benchmark: 'message-rate', np: 3 }, 'an even number, not 3'],
  [{ np: 1 }, 'from 2 to 16,384'],
  [{ np: 2000 }, 'at most 1,024 ranks'],
  [{ hosts: ['a', 'a'] }, 'named twice'],
  [{ np: 2, hosts: ['a', 'b', 'c'] }, '2 ranks cannot run on 3 hosts'],
  [{ transport: 'shm', hosts: ['a', 'b'] }, 'shm cannot reach another host'],
  [{ device: 'ib0' }, 'shm, which has no device'],
  [{ transport: 'tcp', device: '--check' }, 'the device must be a name'],
  [{ eagerLimit: 4096, rendezvousAbove: 1024 }, 'below the eager limit'],
  [{ engine: 'mpi', preconnect: true }, 'connecting up front is a setting of the core'],
  [{ transport: 'auto' }, 'the transport auto is for the mpi engine'],
  [{ engine: 'mpi', transport: 'auto', device: 'ib0' }, 'MPI chooses its own device'],
  [{ mpi: '/opt/openmpi' }, 'an installation is for the mpi engine'],
  [{ engine: 'mpi', mpi: 'openmpi' }, '"openmpi" is not an installation'],
  [
    { environment: ['LD_PRELOAD=x'] },
    'only settings of transports, with no path in them, and not LD_PRELOAD',
  ],
  [{ command: ['rm'] }, 'command'],
] as const)('%j is refused', ([request, cause]) => {
  expect(() => completeSpec({ benchmark: 'alltoall', ...request })).toThrow(cause);
});

test('ranks go to hosts in even blocks', () => {
  expect(placeRanks(7, ['a', 'b', 'c']).map(({ firstRank, rankCount }) => [firstRank, rankCount])).toEqual([
    [0, 3],
    [3, 2],
    [5, 2],
  ]);
});

test('the command names what is not the default, a warm-up of 0 included', () => {
  const spec = completeSpec({ benchmark: 'bcast', np: 4, sizes: [1, 2, 4, 8192], warmup: 0, pin: false });
  expect(benchCommand(spec).join(' ')).toBe(
    'rankwatch bench bcast --np 4 --sizes 1:4,8K --warmup 0 --no-pin',
  );
});
