import { expect, test } from 'vitest';
import { readRecording, writeRecording } from '../log/recording.ts';
import { scriptOf, spreadScriptOf, type ScriptedStep } from '../testing/scripted-step.ts';
import { reconcileFindings } from './reconcile.ts';

const findingsOf = (job: ScriptedStep) =>
  job
    .reconcile()
    .step.findings.map(({ id, status, certainty, kind }) => `${id} ${status} ${certainty} ${kind}`);
const busy = (hosts = 1) =>
  spreadScriptOf(
    hosts,
    (r) => r.recv(1),
    () => {},
  )
    .stall()
    .reconcile();
const deadlocked = () =>
  scriptOf(
    (r) => r.recv(1),
    (r) => r.recv(0),
  )
    .confirm()
    .reconcile();

test('an unchanged conclusion changes nothing', () => {
  const job = deadlocked().stall();
  expect(reconcileFindings(job.step, job.conclusions(), 99)).toEqual([]);
});

test.each(['waiting', 'died'] as const)(
  'a suspicion becomes a proof in place, with a bystander %s',
  (state) => {
    const job = scriptOf(
      (r) => r.send(1),
      (r) => r.send(0).withThread({ settled: false }),
      (r) => r.barrier(),
    );
    expect(findingsOf(job.stall())).toEqual(['1 open suspected deadlock']);
    job.rank(1).withThread({ settled: true });
    job.rank(2).is(state);
    expect(findingsOf(job.stall())).toEqual(['1 open proven deadlock']);
    expect(job.step.findings[0]?.openedAt).toBe(10_000);
  },
);

test('movement withdraws a finding, and a later stall is a new one', () => {
  const job = busy();
  job.rank(1).movesOn(job.clockMs);
  expect(job.report().reconcile().step.findings).toMatchObject([
    { status: 'withdrawn', withdrawnAt: 10_000 },
  ]);
  expect(findingsOf(job.stall())).toEqual(['1 withdrawn suspected rank-busy', '2 open suspected rank-busy']);
});

test('a clean finish withdraws everything', () => {
  expect(findingsOf(deadlocked().end('finished'))).toEqual(['1 withdrawn proven deadlock']);
});

test.each(['died', 'unwatched'] as const)('a culprit that is now %s has not moved on', (state) => {
  for (const job of [busy(), deadlocked()]) {
    job.rank(1).is(state);
    expect(job.report().reconcile().step.findings[0]?.status).toBe('open');
  }
});

test('a proof outlasts a debugger', () => {
  const job = deadlocked();
  job.rank(1).is('stopped');
  expect(findingsOf(job.stall())).toEqual(['1 open proven deadlock']);
});

test('a silent waiter keeps a finding open only until the culprit moves', () => {
  const job = busy(2).silence('n0');
  expect(findingsOf(job)).toEqual(['1 open suspected rank-busy', '2 open suspected host-silent']);
  job.rank(1).movesOn(job.clockMs);
  expect(findingsOf(job.report(['n1']))).toEqual([
    '1 withdrawn suspected rank-busy',
    '2 open suspected host-silent',
  ]);
});

test('a proof stays the same finding when its run is stored and resumed', () => {
  const job = deadlocked();
  job.run = readRecording(writeRecording(job.run));
  expect(findingsOf(job.report())).toEqual(['1 open proven deadlock']);
  expect(findingsOf(job.confirm())).toEqual(['1 open proven deadlock']);
});

test('a death stays the finding while the launcher kills the survivors', () => {
  const job = scriptOf(
    (r) => r.recv(1),
    (r) => r.is('died'),
    (r) => r.barrier(),
  )
    .stall()
    .reconcile();
  for (const rank of [0, 2]) {
    job.rank(rank).is('died');
    expect(job.stall().reconcile().step.findings).toMatchObject([
      { kind: 'rank-died', status: 'open', culprits: [[1, 1, 1]] },
    ]);
  }
});

test('a proof is withdrawn if a culprit does move', () => {
  const job = deadlocked();
  job.rank(1).movesOn();
  expect(findingsOf(job.report())).toEqual(['1 withdrawn proven deadlock']);
});
