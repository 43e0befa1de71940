import { expect, test } from 'vitest';
import { ANY } from '../../model/operation.ts';
import { scriptOf } from '../../testing/scripted-step.ts';
import { operationOf, unusedChannel, WORLD } from '../../testing/rank-script.ts';

test('both halves are posted, which is never proven', () => {
  const job = scriptOf(
    (r) => r.send(1),
    (r) => r.recv(0),
  );
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().conclusions()).toMatchObject([
    { kind: 'transport-stall', layer: 'unknown', certainty: 'suspected', culprits: [0, 1] },
  ]);
});

test('a partner outside MPI is busy instead', () => {
  expect(
    scriptOf(
      (r) => r.send(1),
      (r) => r.irecv(0),
    )
      .stall()
      .headlines(),
  ).toEqual(['suspected rank-busy 1']);
});

test('a collective that every member has entered', () => {
  const [finding] = scriptOf(
    (r) => r.barrier(),
    (r) => r.barrier(),
  )
    .stall()
    .conclusions();
  expect(finding?.summary).toContain('although every member has entered it: it is slow or stalled');
});

test('an MPI_Init that every rank has entered gets 30 s, however short the limit', () => {
  const init = operationOf('collective', 'MPI_Init', { needs: 'all' });
  const job = scriptOf(
    (r) => r.blocksIn(init),
    (r) => r.blocksIn(init),
  );
  job.clockMs = 29_999;
  expect(job.confirm().headlines()).toEqual([]);
  job.clockMs = 30_000;
  expect(job.confirm().headlines()).toEqual(['suspected transport-stall 0,1']);
});

test('a file call points at the host', () => {
  expect(
    scriptOf((r) => r.collective('MPI_File_write_all'))
      .stall()
      .conclusions()[0]?.layer,
  ).toBe('host');
});

test('not a send whose only receive may have gone to another tag', () => {
  const job = scriptOf(
    (r) => r.sent(1, { tag: 4 }).ssend(1),
    (r) => r.irecv(0, { tag: ANY }).barrier(),
  );
  expect(job.stall().headlines()).toEqual(['suspected deadlock 0,1']);
});

test('not a send whose only receive was cancelled', () => {
  const job = scriptOf(
    (r) => r.ssend(1),
    (r) => r.irecv(0, {}, { cancelled: true }).barrier(),
  );
  expect(job.stall().headlines()).toEqual(['suspected deadlock 0,1']);
});

test('not a send whose receive went to a thread that has since exited', () => {
  const job = scriptOf(
    (r) => r.ssend(1).detail.channels.push({ ...unusedChannel(WORLD, 1, 0), sent: 1 }),
    (r) => r.received(0).barrier(),
  );
  expect(job.stall().headlines()).toEqual(['suspected deadlock 0,1']);
});
