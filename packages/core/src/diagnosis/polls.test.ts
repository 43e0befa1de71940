import { expect, test } from 'vitest';
import { ANY } from '../model/operation.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { scriptOf } from '../testing/scripted-step.ts';

type Script = (rank: RankScript) => RankScript;

const probes: Script = (r) => r.iprobe(ANY, { tag: 11, site: 'nbx.c:10' });
const inBarrier: Script = (r) => probes(r.ibarrier()).test();
const issend = { kind: 'synchronous-send', call: 'MPI_Issend', tag: 10, site: 'nbx.c:8' } as const;

test.for<[string, Script]>([
  ['its test', (r) => probes(r.isend(0, issend)).test()],
  ['its probe', (r) => probes(r.isend(0, issend).test())],
])('a lost message is blamed, and not the ranks in the barrier, with its sender seen in %s', ([, sender]) => {
  const job = scriptOf(inBarrier, inBarrier, (r) => probes(inBarrier(r)), sender);
  expect(job.confirm().conclusions()).toEqual([]);
  expect(job.stall().conclusions()).toMatchObject([
    {
      kind: 'message-mismatch',
      certainty: 'suspected',
      culprits: [0, 3],
      waiting: [1, 2],
      summary:
        'Rank 0 on n0 polls in MPI_Iprobe (nbx.c:10) for tag 11, but rank 3 sent tag 10 in MPI_Issend (nbx.c:8).',
    },
  ]);
});

test('sends that MPI_Testall has yet to report are no stall of the transport', () => {
  const job = scriptOf(
    inBarrier,
    (r) => inBarrier(r.received(2, { tag: 11 })),
    (r) => probes(r.isend(1, { ...issend, tag: 11 }).isend(0, issend)).testall(),
  );
  expect(job.stall().headlines()).toEqual(['suspected message-mismatch 0,2']);
});

test('in a correct exchange, a slow rank is what the others wait for', () => {
  const job = scriptOf(
    inBarrier,
    (r) => probes(r.isend(2, { ...issend, tag: 11 })).test(),
    (r) => r.is('computing'),
  );
  expect(job.stall().headlines()).toEqual(['suspected rank-busy 2']);
  expect(job.conclusions()[0]?.summary).toContain('in a loop with MPI_Iprobe (nbx.c:10)');
});

test('a rank that never enters the barrier is blamed alone', () => {
  expect(scriptOf(inBarrier, inBarrier, probes).stall().headlines()).toEqual(['suspected deadlock 2']);
  const finalizes = scriptOf(inBarrier, inBarrier, (r) => r.finalize());
  expect(finalizes.stall().headlines()).toEqual(['suspected collective-mismatch 2']);
});

test('a loop may listen with a wildcard receive, or probe its neighbours one by one', () => {
  const listens: Script = (r) => r.irecv(ANY).test();
  const listensInBarrier: Script = (r) => listens(r).ibarrier().test(1);
  expect(scriptOf(listensInBarrier, listensInBarrier, listens).stall().headlines()).toEqual([
    'suspected deadlock 2',
  ]);
  const neighbours = scriptOf(
    (r) => r.ibarrier().iprobe(1).iprobe(2).test(),
    (r) => r.ibarrier().iprobe(0).iprobe(2).test(),
    (r) => r.iprobe(1),
  );
  expect(neighbours.stall().headlines()).toEqual(['suspected message-missing 1']);
});

test('a barrier that all have entered, or a message that a probe should find, is up to the library', () => {
  expect(scriptOf(inBarrier, inBarrier).stall().headlines()).toEqual(['suspected transport-stall 0,1']);
  const unfound = scriptOf(inBarrier, (r) => probes(r.isend(0, { ...issend, tag: 11 })).test());
  expect(unfound.stall().headlines()).toEqual(['suspected transport-stall 0,1']);
});

test.for<[string, Script]>([
  ['probes', (r) => r.iprobe(2).iprobe(1)],
  ['tests', (r) => r.irecv(2).irecv(1).test(0).test(1)],
])('a loop of %s goes on if any of its peers does', ([, polls]) => {
  const job = scriptOf(
    polls,
    (r) => r.recv(0),
    (r) => r.movesOn(9000),
  );
  expect(job.stall().headlines()).toEqual([]);
});
