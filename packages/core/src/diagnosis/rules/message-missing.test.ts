import { expect, test } from 'vitest';
import { scriptOf } from '../../testing/scripted-step.ts';

test('the sender finalized one message short', () => {
  const [finding] = scriptOf(
    (r) => r.received(1).recv(1),
    (r) => r.sent(0).finalize(),
  )
    .confirm()
    .conclusions();
  expect(finding).toMatchObject({
    kind: 'message-missing',
    certainty: 'proven',
    culprits: [1],
    waiting: [0],
  });
  expect(finding?.evidence.at(-1)?.text).toBe(
    'Rank 1 has sent 1 such message to rank 0, which expects number 2.',
  );
});

test('of many requests, only the unsent one is blamed', () => {
  const job = scriptOf(
    (r) => r.irecv(1).irecv(2).waitall(),
    (r) => r.sent(0).barrier(),
    (r) => r.barrier(),
  );
  expect(job.confirm().headlines()).toEqual(['proven message-missing 2']);
});

test('a rank that itself waits for a message is only a link', () => {
  const job = scriptOf(
    (r) => r.recv(1),
    (r) => r.recv(2),
    (r) => r.barrier(),
  );
  expect(job.confirm().conclusions()).toMatchObject([{ culprits: [2], waiting: [0, 1] }]);
});

test('polling for it is suspected, after the stall limit', () => {
  const job = scriptOf(
    (r) => r.irecv(1).testall(),
    (r) => r.finalize(),
  );
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().headlines()).toEqual(['suspected message-missing 1']);
});
