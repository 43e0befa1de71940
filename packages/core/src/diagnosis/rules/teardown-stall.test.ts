import { expect, test } from 'vitest';
import type { RankDetail } from '../../model/detail.ts';
import type { CompletionQueue } from '../../model/fabric.ts';
import { eventOf, queueOf } from '../../testing/fabric.ts';
import type { RankScript } from '../../testing/rank-script.ts';
import { scriptOf } from '../../testing/scripted-step.ts';

test('MPI_Finalize that does not return blames the ranks still in it', () => {
  const job = scriptOf(
    (r) => r.finalize().is('finished'),
    (r) => r.finalize(),
  );
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().headlines()).toEqual(['suspected teardown-stall 1']);
});

test('ranks that have all finished are no finding', () => {
  expect(
    scriptOf((r) => r.finalize().is('finished'))
      .stall()
      .headlines(),
  ).toEqual([]);
});

const closing = (peer: number, meaning: 'pending' | 'closed' = 'pending') =>
  eventOf(meaning, { layer: 'ucx', event: 'ucp_disconnect_nb', remoteAddress: `ucx:0${peer}` });
const fence = eventOf('pending', { layer: 'pmix', event: 'PMIx_Fence', remoteAddress: '' });
const worker = (more: Partial<CompletionQueue> = {}) => [queueOf({ name: 'UCX worker 1', ...more })];

const finalizing = (...details: Partial<RankDetail>[]) =>
  scriptOf(
    ...details.map(
      (detail, rank) => (r: RankScript) =>
        r.finalize().with({ addresses: [`ucx:0${rank}`], queues: worker(), ...detail }),
    ),
  );

test.for<{ what: string; ranks: Partial<RankDetail>[]; is: [number[], string, string] }>([
  {
    what: 'a rank that spins without polling',
    ranks: [
      { connections: [closing(1)] },
      { connections: [closing(0)], queues: worker({ isPolled: false, isSkipped: true }) },
    ],
    is: [[1], 'library', ': rank 1 waits to close its UCX endpoint to rank 0, but no longer polls UCX.'],
  },
  {
    what: 'a peer that has stopped polling too soon',
    ranks: [
      { connections: [closing(1)] },
      { connections: [closing(0, 'closed')], queues: worker({ isPolled: false }) },
    ],
    is: [[1], 'library', ': rank 0 waits to close its UCX endpoint to rank 1, which no longer polls UCX.'],
  },
  {
    what: 'the rank that is closing, while all poll',
    ranks: [{ connections: [closing(1)] }, { connections: [fence] }],
    is: [[0], 'unknown', ': rank 0 waits to close its UCX endpoint to rank 1.'],
  },
  {
    what: 'no peer for an address that nobody has told',
    ranks: [{ connections: [closing(7)], queues: worker({ isPolled: false }) }, {}],
    is: [[0], 'unknown', ': rank 0 waits to close 1 UCX endpoint.'],
  },
  {
    what: 'the rank that is missing from the fence',
    ranks: [{ connections: [fence] }, { connections: [closing(0, 'closed')] }],
    is: [[1], 'unknown', 'on ranks 0 and 1 (n0).'],
  },
  {
    what: 'all, if all are in the fence',
    ranks: [{ connections: [fence] }, { connections: [fence] }],
    is: [[0, 1], 'unknown', 'on ranks 0 and 1 (n0).'],
  },
])('names $what', ({ ranks, is: [culprits, layer, words] }) => {
  const job = finalizing(...ranks);
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().conclusions()).toMatchObject([
    { kind: 'teardown-stall', culprits, layer, summary: expect.stringContaining(words) },
  ]);
});

test('a request that was never completed keeps the blame off the library', () => {
  const skips = { connections: [closing(1)], queues: worker({ isPolled: false, isSkipped: true }) };
  const job = scriptOf(
    (r) => r.isend(1).finalize().with(skips),
    (r) => r.finalize(),
  );
  expect(job.stall().conclusions()).toMatchObject([
    {
      layer: 'unknown',
      evidence: expect.arrayContaining([
        expect.objectContaining({ text: 'Rank 0 has never completed a request of MPI_Isend.' }),
      ]),
    },
  ]);
});
