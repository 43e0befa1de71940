import { expect, test } from 'vitest';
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
