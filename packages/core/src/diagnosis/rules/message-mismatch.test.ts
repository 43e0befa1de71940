import { expect, test } from 'vitest';
import { scriptOf } from '../../testing/scripted-step.ts';

test('another tag', () => {
  const job = scriptOf(
    (r) => r.sent(1, { tag: 7 }).finalize(),
    (r) => r.recv(0, { tag: 8, site: 'halo.c:17' }),
  );
  expect(job.confirm().conclusions()).toMatchObject([
    {
      kind: 'message-mismatch',
      certainty: 'proven',
      culprits: [0, 1],
      summary: 'Rank 1 on n0 waits in MPI_Recv (halo.c:17) for tag 8, but rank 0 sent tag 7.',
    },
  ]);
});

test('another communicator', () => {
  const both = [{ first: 0, count: 2, stride: 1 }];
  const job = scriptOf(
    (r) => r.joins('copy', both).sent(1, { comm: 'copy' }).barrier(),
    (r) => r.joins('copy', both).recv(0),
  );
  expect(job.confirm().conclusions()[0]?.summary).toBe(
    'Rank 1 on n0 waits in MPI_Recv for a message on MPI_COMM_WORLD, but rank 0 sent it on copy.',
  );
});

test('not a message that was received, that a posted receive takes, or that would not fit', () => {
  const jobs = [
    scriptOf(
      (r) => r.sent(1, { tag: 7 }).finalize(),
      (r) => r.received(0, { tag: 7 }).recv(0),
    ),
    scriptOf(
      (r) => r.sent(1, { tag: 7 }).finalize(),
      (r) => r.irecv(0, { tag: 7 }).recv(0),
    ),
    scriptOf(
      (r) => r.sent(1, { tag: 7, bytes: 64 }).finalize(),
      (r) => r.recv(0),
    ),
  ];
  for (const job of jobs) expect(job.confirm().headlines()).toEqual(['proven message-missing 0']);
});
