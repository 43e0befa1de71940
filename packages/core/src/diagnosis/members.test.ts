/** Communicators of which each rank publishes only its own index. */
import { describe, expect, test } from 'vitest';
import { communicatorSchema, membersOf } from '../model/detail.ts';
import { ANY } from '../model/operation.ts';
import { ScriptedStep, scriptOf } from '../testing/scripted-step.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { rankView } from '../views/rank-view.ts';
import { joinedMembers } from '../testing/joined-members.ts';

type Script = (rank: RankScript) => unknown;
const comm = 'half';
const barrier: Script = (r) => r.barrier(comm);
const computes: Script = () => {};
/** Its host sends neither its state nor its tables. */
const unseen: Script = (r) => r.is('unknown');

/** Every rank is a member, in reverse order. */
function reversedJobOf(...scripts: Script[]): ScriptedStep {
  const { length } = scripts;
  return scriptOf(
    ...scripts.map((script, rank) => (r: RankScript) => script(r.joinsAt(comm, length - 1 - rank, length))),
  );
}
const entryOf = (job: ScriptedStep, rank: number) => job.rank(rank).detail.communicators.at(-1)!;
const joined = (job: ScriptedStep) => joinedMembers(job.step, entryOf(job, 0));

describe('the join', () => {
  test('gives world ranks in the order of their indexes', () => {
    expect(joined(reversedJobOf(computes, computes, computes).report())).toEqual([2, 1, 0]);
  });

  test('counts out-of-date tables, and freed entries', () => {
    const job = reversedJobOf(computes, computes);
    entryOf(job, 1).freed = true;
    job.report().step.ranks.set(job.rank(1).movesOn().summary, 0);
    expect(joined(job)).toEqual([1, 0]);
  });

  test.each<[string, Script]>([
    ['has sent no tables', unseen],
    ['was read during a write', (r) => r.with({ stable: false })],
  ])('is incomplete while a member %s', (_, second) => {
    expect(joined(reversedJobOf(computes, second).report())).toBeNull();
  });

  test.each<[string, Script]>([
    ['an index that is taken', (r) => r.joinsAt(comm, 1, 3)],
    ['another size', (r) => r.joinsAt(comm, 2, 4)],
    ['an index past the size', (r) => r.joinsAt(comm, 3, 3)],
  ])('is not trusted at all if a rank has %s', (_, third) => {
    const job = (last: Script) =>
      scriptOf(
        (r) => r.joinsAt(comm, 0, 3).barrier(comm),
        (r) => r.joinsAt(comm, 1, 3).finalize(),
        last,
      ).stall();
    expect(job(computes).headlines()).toContain('proven collective-mismatch 1');
    expect(job(third).headlines()).toEqual(['suspected rank-busy 2']);
  });

  test('is not trusted if one rank has two indexes', () => {
    expect(joined(scriptOf((r) => r.joinsAt(comm, 0, 2).joinsAt(comm, 1, 2)).report())).toBeNull();
  });

  test('an entry that was stored without an index still parses', () => {
    const { index: _, ...stored } = entryOf(new ScriptedStep(2), 0);
    expect(communicatorSchema.parse(stored)).toEqual({ ...stored, index: null });
  });
});

describe('a member that is not known', () => {
  const wildcard: Script = (r) => r.recv(ANY, { comm });
  const finalizes: Script = (r) => r.finalize();
  const allreduce: Script = (r) => r.collective('MPI_Allreduce', { comm });
  const headlines = (...scripts: Script[]) =>
    reversedJobOf(...scripts)
      .stall()
      .headlines();

  test('may serve a wildcard', () => {
    expect(headlines(wildcard, finalizes, finalizes)).toEqual(['proven deadlock 0']);
    expect(headlines(wildcard, finalizes, unseen)).toEqual([]);
  });

  test('leaves a mismatch suspected, and blames a minority only if it must be one', () => {
    expect(headlines(barrier, barrier, allreduce)).toEqual(['proven collective-mismatch 2']);
    expect(headlines(barrier, barrier, allreduce, unseen)).toEqual(['suspected collective-mismatch 0,1,2']);
    expect(headlines(barrier, barrier, barrier, allreduce, unseen)).toEqual([
      'suspected collective-mismatch 3',
    ]);
  });

  test.each<[string, Script]>([
    ['a collective', barrier],
    ['a call on a window', (r) => r.recv(ANY, { kind: 'one-sided', call: 'MPI_Win_flush_all', comm })],
  ])('may be what holds up %s, so that is no stall', (_, call) => {
    expect(headlines(call, call)).toEqual(['suspected transport-stall 0,1']);
    expect(headlines(call, call, unseen)).toEqual([]);
  });

  test('may be the root, and then no other absent member is blamed', () => {
    const broadcast: Script = (r) => r.collective('MPI_Bcast', { comm, peer: 2, needs: 'root' });
    expect(headlines(broadcast, computes, unseen)).toEqual([]);
  });

  test('does not excuse a known member that skipped a collective', () => {
    const [conclusion] = reversedJobOf(barrier, finalizes, finalizes, unseen).stall().conclusions();
    expect(conclusion).toMatchObject({ certainty: 'proven', kind: 'collective-mismatch', culprits: [1, 2] });
    expect(conclusion?.evidence.at(-1)?.text).toBe(
      'The members of half are world ranks 0-2, and 1 not known; absent: ranks 1 and 2.',
    );
  });
});

test('a rank’s view has the members only once all are known', () => {
  const shown = (job: ScriptedStep) => rankView(job.report().step, 0)!.detail!.communicators.at(-1)!;
  expect(shown(reversedJobOf(computes, computes, computes)).members).toEqual([
    { first: 2, count: 3, stride: -1 },
  ]);
  expect(shown(reversedJobOf(computes, computes, unseen))).toMatchObject({ size: 3, members: null });

  const order = [3, 0, 1, 2, 4];
  const scattered = new ScriptedStep(order.length);
  order.forEach((rank, index) => scattered.rank(rank).joinsAt(comm, index, order.length));
  expect(membersOf(shown(scattered))).toEqual(order);
});
