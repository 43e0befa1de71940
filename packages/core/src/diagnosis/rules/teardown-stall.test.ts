import { expect, test } from 'vitest';
import { jobOf } from '../../testing/job.ts';

test('MPI_Finalize that does not return blames the ranks still in it', () => {
  const job = jobOf(
    (r) => r.finalize().is('finished'),
    (r) => r.finalize(),
  );
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().headlines()).toEqual(['suspected teardown-stall 1']);
});

test('ranks that have all finished are no finding', () => {
  expect(
    jobOf((r) => r.finalize().is('finished'))
      .stall()
      .headlines(),
  ).toEqual([]);
});
