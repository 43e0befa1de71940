import { describe, expect, test } from 'vitest';
import { ScriptedStep, scriptOf } from '../../testing/scripted-step.ts';
import { WORLD, type RankScript } from '../../testing/rank-script.ts';
import { pairWeight } from '../count-sums.ts';

const barrier = (r: RankScript) => r.barrier();
const finalize = (r: RankScript) => r.finalize();

test('another call blames the minority', () => {
  const job = scriptOf(barrier, (r) => r.collective('MPI_Allreduce', { site: 'sum.c:4' }), barrier);
  expect(job.confirm().conclusions()).toMatchObject([
    {
      kind: 'collective-mismatch',
      certainty: 'proven',
      culprits: [1],
      waiting: [0, 2],
      summary:
        'Rank 1 on n0 called MPI_Allreduce (sum.c:4) where ranks 0 and 2 called MPI_Barrier, as collective number 1 on MPI_COMM_WORLD.',
    },
  ]);
});

test('another root, with no majority, blames all', () => {
  const from = (peer: number) => (r: RankScript) => r.collective('MPI_Bcast', { peer, needs: 'root' });
  expect(scriptOf(from(1), from(0)).confirm().conclusions()).toMatchObject([
    { culprits: [0, 1], nextStep: 'Give MPI_Bcast the same root on every member.' },
  ]);
});

test('a wrong call that has already returned', () => {
  const job = scriptOf(barrier, barrier, (r) => r.passed('MPI_Bcast').finalize());
  expect(job.confirm().headlines()).toEqual(['proven collective-mismatch 2']);
});

test('against MPI_Finalize too, the minority is blamed', () => {
  expect(scriptOf(barrier, barrier, finalize).confirm().headlines()).toEqual([
    'proven collective-mismatch 2',
  ]);
  expect(scriptOf(barrier, finalize, finalize).confirm().headlines()).toEqual([
    'proven collective-mismatch 0',
  ]);
});

test('across communicators, the smallest absent set is blamed', () => {
  const job = new ScriptedStep(6);
  for (const rank of [0, 2, 4]) job.rank(rank).joins('even', [{ first: 0, count: 3, stride: 2 }]);
  job.ranks.forEach((script, rank) => (rank === 0 || rank === 2 ? script.barrier('even') : script.barrier()));
  expect(job.confirm().conclusions()).toMatchObject([
    { kind: 'collective-mismatch', culprits: [4], waiting: [0, 1, 2, 3, 5] },
  ]);
});

describe('sizes', () => {
  const sum = (bytes: number) => (r: RankScript) => r.collective('MPI_Allreduce', { bytes });
  const summed = (r: RankScript, bytes: number) => r.passed('MPI_Allreduce', { bytes, site: 'sum.c:4' });

  test('a member that passed no data and went on is blamed, and not the network', () => {
    expect(
      scriptOf(sum(64), sum(64), (r) => summed(r, 0).barrier())
        .stall()
        .conclusions(),
    ).toMatchObject([
      {
        kind: 'collective-mismatch',
        culprits: [2],
        summary: expect.stringContaining(
          'MPI_Allreduce (sum.c:4) with 0 B where ranks 0 and 1 called MPI_Allreduce with 64 B',
        ),
      },
    ]);
  });

  test('so it is when a later collective is the one that stalls', () => {
    const stalls = (r: RankScript) => sum(8)(summed(r, 64));
    const job = scriptOf(stalls, stalls, (r) => summed(summed(r, 0), 8).finalize());
    expect(job.stall().conclusions()).toMatchObject([
      {
        certainty: 'suspected',
        culprits: [2],
        summary: expect.stringMatching(/number 1 .* now ranks 0 and 1 wait/),
      },
    ]);
  });

  test('those that differ by right, or that did no harm, explain no stall', () => {
    const gather = (bytes: number) => (r: RankScript) => r.collective('MPI_Gatherv', { peer: 0, bytes });
    const afterBroadcast = (bytes: number) => (r: RankScript) => r.passed('MPI_Bcast', { bytes }).barrier();
    for (const job of [scriptOf(gather(0), gather(8)), scriptOf(afterBroadcast(8), afterBroadcast(16))])
      expect(job.stall().headlines()).toEqual(['suspected transport-stall 0,1']);
  });

  test('a member that is late is the cause before they are', () => {
    expect(
      scriptOf(sum(8), sum(16), () => {})
        .stall()
        .headlines(),
    ).toEqual(['suspected rank-busy 2']);
  });
});

describe('a count for each member', () => {
  const hex = (value: bigint) => BigInt.asUintN(64, value).toString(16);

  /** Every rank expects 8 bytes of each other, and sends that but for these pairs. */
  function exchange(sends: Record<string, number>) {
    const job = new ScriptedStep(4);
    job.ranks.forEach((script, rank) => {
      let [balance, weighted] = [0n, 0n];
      for (const peer of [0, 1, 2, 3].filter((each) => each !== rank)) {
        const bytes = BigInt(sends[`${rank}>${peer}`] ?? 8);
        balance += bytes - 8n;
        weighted += bytes * pairWeight(rank, peer) - 8n * pairWeight(peer, rank);
      }
      script
        .collective('MPI_Alltoallv')
        .with({ countSums: [{ comm: WORLD, sequence: 1, balance: hex(balance), weighted: hex(weighted) }] });
    });
    return job;
  }

  test.each([
    [{ '2>0': 0 }, 'collective-mismatch 0,2', 'Rank 2 on n0 sends 8 bytes less than rank 0 expects of it'],
    [
      { '1>0': 0, '1>2': 0, '1>3': 0 },
      'collective-mismatch 1',
      'sends 8 bytes less than ranks 0,2-3 expect of it',
    ],
    [{ '1>0': 0, '3>2': 4 }, 'collective-mismatch 0,1,2,3', 'In all, the members send 12 bytes less'],
    [{ '1>0': 0, '1>2': 16 }, 'collective-mismatch 0,1,2,3', 'do not send each other what they expect'],
    [{}, 'transport-stall 0,1,2,3', 'slow or stalled'],
  ])('with %o it is %s', (sends, headline, words) => {
    const job = exchange(sends).stall();
    expect(job.headlines()).toEqual([`suspected ${headline}`]);
    expect(job.conclusions()[0].summary).toContain(words);
  });
});

test('of two members that each miss the other’s collective, the one that is alone on its line is blamed', () => {
  const copy = [{ first: 0, count: 3, stride: 1 }];
  const job = scriptOf(
    (r) => r.joins('copy', copy).recv(1, { comm: 'copy', site: 'sum.py:6' }),
    (r) => r.joins('copy', copy).collective('MPI_Barrier', { site: 'sum.py:7' }),
    (r) =>
      r
        .joins('copy', copy)
        .collective('MPI_Bcast', { comm: 'copy', peer: 0, needs: 'root', site: 'sum.py:6' }),
  );
  expect(job.confirm().headlines()).toEqual(['proven collective-mismatch 1']);
});
