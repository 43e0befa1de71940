/** When a wait in a collective is proven. */
import { describe, expect, test } from 'vitest';
import type { RankScript } from '../testing/rank-script.ts';
import { scriptOf, spreadScriptOf, type ScriptedStep } from '../testing/scripted-step.ts';

type Change = (rank: RankScript) => unknown;
const same: Change = () => {};
const proofs = (job: ScriptedStep) =>
  job
    .stall()
    .headlines()
    .filter((headline) => headline.startsWith('proven'));

test('a reduction that may return early proves nothing', () => {
  const reduce: Change = (r) => r.collective('MPI_Reduce', { peer: 1, needs: 'nobody' });
  expect(
    scriptOf(reduce, (r) => r.recv(0))
      .stall()
      .headlines(),
  ).toEqual(['suspected message-missing 0']);
});

test('a duplicate needs every member, once no attribute callback can be running', () => {
  const duplicate = (settled: boolean) => (r: RankScript) =>
    r.collective('MPI_Comm_dup', { needs: 'nobody' }).withThread({ settled });
  expect(proofs(scriptOf(duplicate(true), (r) => r.finalize()))).toEqual(['proven collective-mismatch 1']);
  expect(proofs(scriptOf(duplicate(false), (r) => r.finalize()))).toEqual([]);
  expect(proofs(scriptOf(duplicate(true), same))).toEqual([]);
});

test('a scan needs the members before it, and no others', () => {
  const scan: Change = (r) =>
    r.joinsAt('line', r.detail.rank, 3).collective('MPI_Scan', { comm: 'line', needs: 'lower' });
  const stuck: Change = (r) => r.joinsAt('line', r.detail.rank, 3).recv(1);
  const late: Change = (r) => r.joinsAt('line', r.detail.rank, 3);
  expect(proofs(scriptOf(stuck, scan, late))).toEqual(['proven message-missing 1']);
  expect(proofs(scriptOf(late, scan, stuck))).toEqual([]);
});

describe('one that may return early', () => {
  const atRest = (r: RankScript) => r.withThread({ settledAfterAll: true });
  const enters =
    (call: string, bytes: number | null): Change =>
    (r) =>
      atRest(r.collective(call, { needs: 'nobody', bytes }));
  const large = enters('MPI_Bcast', 1e9);
  const skips: Change = (r) => atRest(r.finalize());

  test.each([
    ['MPI_Bcast', 1e9],
    ['MPI_Scatterv', null],
    ['MPI_Cart_create', null],
    ['MPI_Win_fence', null],
  ])('is blocked once all members are at rest: %s', (call, bytes) => {
    expect(proofs(scriptOf(enters(call, bytes), skips))).toEqual(['proven collective-mismatch 1']);
    expect(proofs(scriptOf(enters(call, bytes), (r) => atRest(r.barrier())))).toEqual([
      'proven collective-mismatch 0,1',
    ]);
  });

  test('so is a member that sleeps in its launcher’s last barrier', () => {
    const sleeps: Change = (r) => r.finalize().with({ isInLastBarrier: true, socketsQuiet: null });
    expect(proofs(scriptOf(large, sleeps))).toEqual(['proven collective-mismatch 1']);
  });

  test.each([
    ['a member has not run since the last rank moved', scriptOf(large, (r) => r.finalize())],
    ['a socket holds bytes', scriptOf(large, (r) => atRest(r.finalize()).with({ socketsQuiet: false }))],
    ['a member is on another host', spreadScriptOf(2, large, skips)],
    ['two members may be in a long transfer', scriptOf(large, large, skips)],
    ['the program’s own operation may be running', scriptOf(enters('MPI_Reduce', 8), skips)],
    ['it may wait for a file system', scriptOf(enters('MPI_File_write_all', null), skips)],
    ['it may wait for another group', scriptOf(enters('MPI_Intercomm_create', null), skips)],
    [
      'one of the absent members may yet come',
      scriptOf(large, skips, (r) => atRest(r.send(0, { kind: 'buffered-send' }))),
    ],
  ])('is not blocked if %s', (_, job) => expect(proofs(job)).toEqual([]));
});

test('sizes that differ prove nothing while data may be on its way', () => {
  const passes = (bytes: number) => (r: RankScript) =>
    r.collective('MPI_Bcast', { peer: 0, needs: 'root', bytes }).withThread({ settledAfterAll: true });
  expect(proofs(scriptOf(passes(0), passes(8)))).toEqual(['proven collective-mismatch 0,1']);
  expect(proofs(scriptOf(passes(1e9), passes(2e9)))).toEqual([]);
  expect(proofs(spreadScriptOf(2, passes(4), passes(8)))).toEqual([]);
});

test('a broadcast needs its root and nobody else', () => {
  const from = (root: number) => (r: RankScript) => r.collective('MPI_Bcast', { peer: root, needs: 'root' });
  expect(proofs(scriptOf(from(1), (r) => r.recv(0)))).toEqual(['proven message-missing 0']);
  expect(proofs(scriptOf(from(2), (r) => r.recv(0), same))).toEqual([]);
});

test('a member that has entered is not waited for', () => {
  expect(
    proofs(
      scriptOf(
        (r) => r.ibarrier().wait(),
        (r) => r.ibarrier().recv(0),
      ),
    ),
  ).toEqual([]);
});

test('calls are compared at equal sequence numbers', () => {
  const job = scriptOf(
    (r) => r.passed('MPI_Bcast').barrier(),
    (r) => r.collective('MPI_Bcast'),
  );
  expect(job.confirm().headlines()).toEqual([]);
});

test('calls that disagree get time to take one another’s messages', () => {
  const job = scriptOf(
    (r) => r.barrier(),
    (r) => r.collective('MPI_Allreduce').withThread({ settled: false }),
  );
  expect(job.stall().headlines()).toEqual(['suspected collective-mismatch 0,1']);
});

test('one that disagrees may be long done inside MPI_Waitall', () => {
  const part = [{ first: 0, count: 2, stride: 1 }];
  const job = scriptOf(
    (r) => r.joins('part', part).ibarrier('part').irecv(2).waitall(),
    (r) => r.joins('part', part).passed('MPI_Allreduce', { comm: 'part' }).recv(0),
    same,
  );
  expect(proofs(job)).toEqual([]);
});

test('a member that may have entered unseen is not blamed with one that surely has not', () => {
  const job = scriptOf(
    (r) => r.barrier(),
    (r) => r.finalize(),
    (r) => r.finalize().with({ gaps: ['untracked-call'] }),
  );
  expect(proofs(job)).toEqual(['proven collective-mismatch 1']);
});

test('a rank whose finalize callbacks still run may yet send', () => {
  expect(
    proofs(
      scriptOf(
        (r) => r.recv(1),
        (r) => r.finalize().is('waiting'),
      ),
    ),
  ).toEqual([]);
  expect(
    proofs(
      scriptOf(
        (r) => r.recv(1),
        (r) => r.finalize(),
      ),
    ),
  ).toEqual(['proven message-missing 1']);
});
