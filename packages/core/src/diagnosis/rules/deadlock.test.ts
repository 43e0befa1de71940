import { expect, test } from 'vitest';
import { ANY } from '../../model/operation.ts';
import { scriptOf } from '../../testing/scripted-step.ts';
import type { RankScript } from '../../testing/rank-script.ts';

test('two large sends, with the size that still passed', () => {
  const exchange = (peer: number) => (r: RankScript) =>
    r.sent(peer, { bytes: 4096 }).received(peer).send(peer, { bytes: 8192, site: 'ring.c:9' });
  const [finding] = scriptOf(exchange(1), exchange(0)).confirm().conclusions();
  expect(finding).toMatchObject({
    kind: 'deadlock',
    layer: 'application',
    certainty: 'proven',
    culprits: [0, 1],
    summary: 'Ranks 0 and 1 on n0 wait for each other, both in MPI_Send (ring.c:9) to send 8 KiB.',
  });
  expect(finding?.evidence.at(-1)?.text).toContain('returned at up to 4 KiB');
});

test('a ring blames its members, not the rank behind it', () => {
  const job = scriptOf(
    (r) => r.recv(1),
    (r) => r.recv(2),
    (r) => r.recv(0),
    (r) => r.recv(0),
  );
  expect(job.confirm().conclusions()).toMatchObject([
    { kind: 'deadlock', culprits: [0, 1, 2], waiting: [3] },
  ]);
});

test('a rank that waits for itself', () => {
  expect(
    scriptOf((r) => r.ssend(0))
      .confirm()
      .conclusions()[0]?.summary,
  ).toBe('Rank 0 on n0 waits for itself in MPI_Ssend to send 8 B.');
});

test('a send to a rank that went on blames both ends', () => {
  const job = scriptOf(
    (r) => r.ssend(1),
    (r) => r.barrier(),
    (r) => r.barrier(),
  );
  expect(job.confirm().headlines()).toEqual(['proven deadlock 0,1']);
});

test('a starved wildcard names the sender that fell short', () => {
  const sender = (r: RankScript) => r.sent(0).barrier();
  const job = scriptOf(
    (r) => r.received(1).received(3).recv(ANY),
    sender,
    (r) => r.barrier(),
    sender,
  );
  expect(job.confirm().conclusions()).toMatchObject([
    { kind: 'deadlock', culprits: [0, 2], waiting: [1, 3] },
  ]);
});

test('a blocked send and a receive of another tag may only be in the wrong order', () => {
  const [finding] = scriptOf(
    (r) => r.ssend(1, { tag: 1 }),
    (r) => r.recv(0, { tag: 2 }),
  )
    .confirm()
    .conclusions();
  expect(finding?.kind).toBe('deadlock');
  expect(finding?.evidence.at(-1)?.text).toContain('differ only in tag');
});

test('one bug in two pairs is one finding, also while only one pair has its source line', () => {
  const sites = ['app.c:21', 'app.c:21', 'app+0x133f', 'app+0x133f'];
  const job = scriptOf(...sites.map((site, rank) => (r: RankScript) => r.ssend(rank ^ 1, { site })));
  expect(job.confirm().headlines()).toEqual(['proven deadlock 0,1,2,3']);
});
