import { describe, expect, test } from 'vitest';
import { packedFindingSchema, unpackFinding } from '../model/finding.ts';
import { ScriptedStep, scriptOf } from '../testing/scripted-step.ts';

describe('one cause gives one finding', () => {
  test('however many ranks wait behind it', () => {
    const job = scriptOf(
      (r) => r.barrier(),
      (r) => r.recv(2),
      (r) => r.recv(1),
      (r) => r.recv(1),
    );
    expect(job.stall().conclusions()).toMatchObject([
      { kind: 'deadlock', culprits: [1, 2], waiting: [0, 3] },
    ]);
  });

  test('whatever calls wait for a rank that finalized early', () => {
    const job = scriptOf(
      (r) => r.recv(1),
      (r) => r.finalize(),
      (r) => r.barrier(),
      (r) => r.ssend(1),
    );
    expect(job.stall().conclusions()).toMatchObject([
      { kind: 'collective-mismatch', culprits: [1], waiting: [0, 2, 3] },
    ]);
  });

  test('when one rank waits for several that finalized', () => {
    const job = scriptOf(
      (r) => r.irecv(1, { site: 'a.c:1' }).irecv(2, { site: 'a.c:2' }).waitall(),
      (r) => r.finalize(),
      (r) => r.finalize(),
    );
    expect(job.confirm().headlines()).toEqual(['proven message-missing 1,2']);
  });

  test('when one bug strikes separate groups', () => {
    const job = new ScriptedStep(6);
    job.ranks.forEach((script, rank) => script.recv(rank ^ 1));
    expect(job.stall().headlines()).toEqual(['proven deadlock 0,1,2,3,4,5']);
  });
});

describe('separate causes give separate findings', () => {
  test('a proof and a suspicion', () => {
    const job = scriptOf(
      (r) => r.recv(1),
      (r) => r.recv(0),
      (r) => r.recv(3),
      () => {},
    );
    expect(job.stall().headlines()).toEqual(['proven deadlock 0,1', 'suspected rank-busy 3']);
  });

  test('a cycle that would outlast the one it also waits for', () => {
    const job = scriptOf(
      (r) => r.barrier(),
      (r) => r.recv(2),
      (r) => r.recv(1),
      (r) => r.recv(0),
    );
    expect(job.stall().headlines()).toEqual(['proven message-missing 0', 'proven deadlock 1,2']);
  });

  test('a wrong tag and a message that was never sent', () => {
    const job = scriptOf(
      (r) => r.recv(1),
      (r) => r.sent(0, { tag: 4 }).finalize(),
      (r) => r.recv(3),
      (r) => r.finalize(),
    );
    expect(job.stall().headlines()).toEqual(['proven message-mismatch 0,1', 'proven message-missing 3']);
  });
});

describe('precedence', () => {
  test('a death comes before the message that it left unsent', () => {
    const job = scriptOf(
      (r) => r.recv(1),
      (r) => r.sent(0, { tag: 4 }).is('died'),
    );
    expect(job.stall().headlines()).toEqual(['suspected rank-died 1']);
  });

  test('a wrong tag comes before the collective that it holds up', () => {
    const job = scriptOf(
      (r) => r.recv(1),
      (r) => r.sent(0, { tag: 4 }).barrier(),
      (r) => r.barrier(),
    );
    expect(job.stall().headlines()).toEqual(['proven message-mismatch 0,1']);
  });

  test('a chain that ends outside MPI is a busy rank, even with a wrong tag on the way', () => {
    const job = scriptOf(
      (r) => r.recv(1),
      (r) => r.sent(0, { tag: 4 }),
    );
    expect(job.stall().headlines()).toEqual(['suspected rank-busy 1']);
  });
});

test('ranks that all compute are no finding', () => {
  expect(new ScriptedStep(4).stall().headlines()).toEqual([]);
});

test('the finding of a large job is short, and can be stored', () => {
  const job = new ScriptedStep(2000);
  job.ranks.forEach((script, rank) => script.recv((rank + 1) % 2000));
  const [finding] = job.confirm().reconcile().step.findings;
  expect(unpackFinding(packedFindingSchema.parse(finding)).culprits).toHaveLength(2000);
  expect(finding?.summary).toBe('Ranks 0-1999 on n0 wait for one another in a cycle, all in MPI_Recv.');
  expect(finding?.evidence).toHaveLength(7);
});
