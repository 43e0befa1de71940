import { expect, test } from 'vitest';
import { jobOf } from '../../testing/job.ts';

test('a death that leaves others waiting', () => {
  expect(
    jobOf(
      (r) => r.barrier(),
      (r) => r.is('died'),
    )
      .stall()
      .conclusions(),
  ).toMatchObject([
    {
      kind: 'rank-died',
      culprits: [1],
      summary: 'Rank 1 on n0 ended without finalizing while rank 0 waits in MPI_Barrier.',
    },
  ]);
});
