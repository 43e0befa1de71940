import { expect, test } from 'vitest';
import { readRecording, writeRecording } from '../../log/recording.ts';
import { ANY } from '../../model/operation.ts';
import type { StepState } from '../../state/step-state.ts';
import { ScriptedStep, scriptOf } from '../../testing/scripted-step.ts';
import { waitView } from './wait-view.ts';

/** Each edge as `0-3 MPI_Recv > 4`, with `=>` in a cycle and `~>` for a transfer. */
function edgesOf(step: StepState): string[] {
  const { groups, edges } = waitView(step);
  const nameOf = (id: number | string) => groups.find((group) => group.id === id)?.ranks ?? id;
  return edges
    .map(
      ({ from, to, call, isInCycle, isTransfer }) =>
        `${nameOf(from)} ${call} ${isInCycle ? '=>' : isTransfer ? '~>' : '>'} ${nameOf(to)}`,
    )
    .toSorted();
}

function largeDeadlock(): ScriptedStep {
  const job = new ScriptedStep(2048, 32);
  job.ranks.forEach((script, rank) => {
    if (rank === 100 || rank === 2000) script.ssend(2100 - rank, { tag: 5, bytes: 4096 });
    else if (rank > 100 && rank < 110) script.recv(rank - 1, { tag: rank });
    else script.barrier();
  });
  return job.stall().reconcile();
}

const LARGE_EDGES = [
  '0-99,110-1999,2001-2047 MPI_Barrier > 100',
  '0-99,110-1999,2001-2047 MPI_Barrier > 2000',
  '100 MPI_Ssend => 2000',
  '101 MPI_Recv > 100',
  '102-109 MPI_Recv > 101',
  '102-109 MPI_Recv > 102-109',
  '2000 MPI_Ssend => 100',
];

test('thousands of ranks fold around the cycle, and a chain behind it is no cycle', () => {
  const { step } = largeDeadlock();
  expect(edgesOf(step)).toEqual(LARGE_EDGES);
  const { edges, groups } = waitView(step, 105);
  expect(edges.find(({ from }) => from === 100)).toMatchObject({ tag: 5, bytes: 4096 });
  expect(edges.find(({ from, to }) => from === to)).toMatchObject({ tag: 'several', bytes: 8 });
  expect(groups.filter(({ isSelected }) => isSelected)).toMatchObject([{ ranks: '102-109' }]);
});

test('a recording, which has only some of the tables, draws the same and says so', () => {
  const recorded = readRecording(writeRecording(largeDeadlock().end('aborted').run)).steps.get('0')!;
  expect(edgesOf(recorded)).toEqual(LARGE_EDGES);
  expect(waitView(recorded).ranksWithoutTables).toBeGreaterThan(900);
});

test('a ring of many is one group that waits for itself', () => {
  const job = new ScriptedStep(64);
  job.ranks.forEach((script, rank) => script.recv((rank + 1) % 64));
  expect(edgesOf(job.stall().step)).toEqual(['0-63 MPI_Recv > 0-63']);
  expect(edgesOf(job.reconcile().step)).toEqual(['0-63 MPI_Recv => 0-63']);
});

test.for([
  {
    what: 'one busy rank and one that went on',
    job: scriptOf(
      (r) => r,
      (r) => r.barrier(),
      (r) => r.finalize(),
    ),
    edges: ['1 MPI_Barrier => 2', '1 MPI_Barrier > 0', '2 MPI_Finalize => 1', '2 MPI_Finalize > 0'],
  },
  {
    what: 'a wildcard',
    job: scriptOf(
      (r) => r.recv(ANY),
      (r) => r,
    ),
    edges: ['0 MPI_Recv > any-rank'],
  },
  {
    what: 'a lost message',
    job: scriptOf(
      (r) => r.sent(1).recv(1),
      (r) => r.recv(0),
    ),
    edges: ['0 MPI_Recv > 1', '1 MPI_Recv ~> 0'],
  },
  {
    what: 'a collective that all are in',
    job: scriptOf(
      (r) => r.barrier(),
      (r) => r.barrier(),
    ),
    edges: ['0 MPI_Barrier ~> library', '1 MPI_Barrier ~> library'],
  },
  {
    what: 'calls that differ',
    job: scriptOf(
      (r) => r.barrier(),
      (r) => r.collective('MPI_Allreduce'),
    ),
    edges: ['0 MPI_Barrier => 1', '1 MPI_Allreduce => 0'],
  },
])('$what', ({ job, edges }) => {
  expect(edgesOf(job.stall().reconcile().step)).toEqual(edges);
});

test('a cycle through a collective takes in the folded ranks that close it, and not those behind', () => {
  const odd = [{ first: 1, count: 3, stride: 2 }];
  const job = new ScriptedStep(6);
  job.ranks.forEach((script, rank) => (rank % 2 === 1 ? script.joins('odd', odd) : script));
  job.ranks.forEach((script, rank) =>
    rank === 3 || rank === 5 ? script.collective('MPI_Allreduce', { comm: 'odd' }) : script.barrier(),
  );
  expect(edgesOf(job.stall().reconcile().step)).toEqual([
    '0,2,4 MPI_Barrier > 3,5',
    '1 MPI_Barrier => 3,5',
    '3,5 MPI_Allreduce => 1',
  ]);
});

test('a large step is drawn from a sample, which keeps a cycle that is longer than that', () => {
  const job = new ScriptedStep(5000, 2);
  job.ranks.forEach((script, rank) => (rank < 4000 ? script.recv((rank + 1) % 4000) : script.barrier()));
  const { step } = job.stall().reconcile();
  expect(edgesOf(step)).toEqual(['0-3999 MPI_Recv => 0-3999', '4000-4999 MPI_Barrier > 0-3999']);
  expect(waitView(step).sampledRanks).toBeLessThan(2500);
});
