import { expect, test } from 'vitest';
import { scriptOf, STALL_MS } from '../../testing/scripted-step.ts';

test('a rank outside MPI is blamed at the stall limit, and not before', () => {
  const job = scriptOf(
    (r) => r.barrier(),
    (r) => r.with({ outsideThreads: [{ tid: 1, activity: 'io', usesMpi: true }] }),
  );
  job.clockMs = STALL_MS - 1;
  expect(job.confirm().headlines()).toEqual([]);
  job.clockMs = STALL_MS;
  const [finding] = job.report().conclusions();
  expect(finding).toMatchObject({ kind: 'rank-busy', certainty: 'suspected', culprits: [1], waiting: [0] });
  expect(finding?.evidence[0]?.text).toBe('Rank 1: in uninterruptible I/O.');
});

test('a long wait for a rank that keeps completing calls is no finding', () => {
  const job = scriptOf(
    (r) => r.recv(1),
    (r) => r.movesOn(STALL_MS - 100),
  );
  expect(job.stall().headlines()).toEqual([]);
});

test('a working thread makes its rank busy', () => {
  const outsideThreads = [{ tid: 2, activity: 'running', usesMpi: false } as const];
  const job = scriptOf(
    (r) => r.recv(1),
    (r) => r.recv(0).with({ threadLevel: 'multiple', outsideThreads }),
  );
  expect(job.stall().headlines()).toEqual(['suspected rank-busy 1']);
});

test('a rank that has not reached MPI_Init', () => {
  const job = scriptOf(
    (r) => r.barrier(),
    (r) => r.is('starting'),
  );
  expect(job.stall().conclusions()[0]?.summary).toContain('Rank 1 on n0 has not reached MPI_Init after 10 s');
});

test('a rank that only MPI_Finalize waits for', () => {
  expect(
    scriptOf(
      (r) => r.finalize(),
      () => {},
    )
      .stall()
      .conclusions(),
  ).toMatchObject([{ kind: 'rank-busy', culprits: [1], waiting: [0] }]);
});
