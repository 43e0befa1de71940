/** Each condition of a proof, taken away from a job that would otherwise have one. Those of collectives are in collectives.test.ts. */
import { describe, expect, test } from 'vitest';
import type { FoldedPeer, Gap } from '../model/detail.ts';
import { ANY } from '../model/operation.ts';
import { scriptOf, spreadScriptOf, type ScriptedStep } from '../testing/scripted-step.ts';
import type { RankScript } from '../testing/rank-script.ts';
import { diagnose } from './diagnose.ts';

type Change = (rank: RankScript) => unknown;
const same: Change = () => {};
const PROVEN = ['proven deadlock 0,1'];
const SUSPECTED = ['suspected deadlock 0,1'];

const receivePair = (change = same, hosts = 1) =>
  spreadScriptOf(
    hosts,
    (r) => r.recv(1),
    (r) => change(r.recv(0)),
  );
const sendPair = (change = same, hosts = 1) =>
  spreadScriptOf(
    hosts,
    (r) => r.send(1),
    (r) => change(r.send(0)),
  );
const proofs = (job: ScriptedStep) =>
  job
    .stall()
    .headlines()
    .filter((headline) => headline.startsWith('proven'));

describe('two observations', () => {
  test('one is not enough, and asks for another', () => {
    const job = receivePair().report();
    expect(diagnose(job.step)).toEqual({ conclusions: [], wantsObservation: true });
    expect(job.confirm().headlines()).toEqual(PROVEN);
    expect(diagnose(job.step).wantsObservation).toBe(false);
  });

  test('every host must have answered the round', () => {
    const job = receivePair(same, 2).report().askForLook();
    expect(job.report(['n0']).headlines()).toEqual([]);
    expect(job.report(['n1']).headlines()).toEqual(PROVEN);
  });

  test('a round that was requested before the tables arrived confirms nothing', () => {
    const job = receivePair(same, 2).report(['n0']).askForLook();
    expect(job.report().report().headlines()).toEqual([]);
  });

  test('a rank that moved between the rounds needs another', () => {
    const job = receivePair().report().askForLook();
    job.rank(1).movesOn().recv(0);
    expect(diagnose(job.report().step)).toEqual({ conclusions: [], wantsObservation: true });
  });

  test('tables that were read in the middle of a write are not used', () => {
    expect(
      receivePair((r) => r.with({ stable: false }))
        .stall()
        .headlines(),
    ).toEqual([]);
  });
});

describe('ranks that cannot be vouched for', () => {
  test('a rank on a silent host', () => {
    const job = receivePair(same, 2).stall();
    expect(job.silence('n1').headlines()).toEqual(['suspected host-silent 1']);
  });

  test('a silent host does not hold up a proof among others', () => {
    const job = spreadScriptOf(
      3,
      (r) => r.recv(1),
      (r) => r.recv(0),
      same,
    ).report();
    expect(job.silence('n2').confirm(['n0', 'n1']).headlines()).toEqual([
      ...PROVEN,
      'suspected host-silent 2',
    ]);
  });

  test('an unwatched rank', () => {
    expect(
      receivePair((r) => r.is('unwatched'))
        .stall()
        .headlines(),
    ).toEqual([]);
  });

  test('a polling rank', () => {
    expect(
      scriptOf(
        (r) => r.recv(1),
        (r) => r.irecv(0).testall(),
      )
        .stall()
        .headlines(),
    ).toEqual(SUSPECTED);
  });

  test.each<Gap>([
    'dynamic-processes',
    'untracked-call',
    'threads-overflow',
    'call-failed',
    'peers-overflow',
    'unknown-job',
  ])('a rank with the gap %s', (gap) =>
    expect(
      receivePair((r) => r.with({ gaps: [gap] }))
        .stall()
        .headlines(),
    ).toEqual(SUSPECTED),
  );

  test('a suspicion says which gap forbids its proof', () => {
    const job = receivePair((r) => r.with({ gaps: ['untracked-call'], untrackedCall: 'MPIX_Async_start' }));
    expect(job.stall().conclusions()[0]?.evidence.at(-1)).toEqual({
      text: 'No proof can rest on rank 1: the program used MPIX_Async_start, which the probe does not follow.',
      ranks: [1],
    });
  });

  test.each<Gap>(['requests-overflow', 'receives-lost'])('%s forbids proofs about sends only', (gap) => {
    expect(proofs(receivePair((r) => r.with({ gaps: [gap] })))).toEqual(PROVEN);
    expect(proofs(sendPair((r) => r.with({ gaps: [gap] })))).toEqual([]);
  });

  test('a peer that does not know the communicator', () => {
    expect(
      receivePair((r) => r.with({ communicators: [] }))
        .stall()
        .headlines(),
    ).toEqual(SUSPECTED);
  });
});

describe('threads', () => {
  const outsideThreads = [{ tid: 9, activity: 'locked', usesMpi: false } as const];

  test.each([
    ['multiple', outsideThreads, SUSPECTED],
    ['multiple', null, SUSPECTED],
    ['multiple', [], PROVEN],
    [null, outsideThreads, SUSPECTED],
    ['funneled', outsideThreads, PROVEN],
  ] as const)('level %s with outside threads %j', (threadLevel, outside, expected) => {
    const job = receivePair((r) => r.with({ threadLevel, outsideThreads: outside && [...outside] }));
    expect(job.stall().headlines()).toEqual(expected);
  });

  test('every thread of the rank must be stuck', () => {
    const job = (third: Change) =>
      scriptOf(
        (r) => r.recv(1),
        (r) => r.recv(0).newThread().recv(2),
        third,
      );
    expect(proofs(job(same))).toEqual([]);
    expect(proofs(job((r) => r.recv(1)))).toEqual(['proven deadlock 0,1,2']);
  });
});

describe('a standard send', () => {
  test('is blocked once both ends have settled on one host', () => {
    expect(sendPair().confirm().headlines()).toEqual(PROVEN);
  });

  test.each<[string, ScriptedStep]>([
    ['before its thread has run for a second', sendPair((r) => r.withThread({ settled: false }))],
    ['while sockets are busy', sendPair((r) => r.with({ socketsQuiet: false }))],
    ['where sockets cannot be seen', sendPair((r) => r.with({ socketsQuiet: null }))],
    ['across hosts', sendPair(same, 2)],
    [
      'inside MPI_Waitall',
      scriptOf(
        (r) => r.send(1),
        (r) => r.isend(0).waitall(),
      ),
    ],
  ])('may still return %s', (_, job) => expect(job.stall().headlines()).toEqual(SUSPECTED));

  test('unlike a synchronous one', () => {
    const job = spreadScriptOf(
      2,
      (r) => r.ssend(1).withThread({ settled: false }),
      (r) => r.ssend(0),
    );
    expect(job.confirm().headlines()).toEqual(PROVEN);
  });

  test.each([0, ANY])('is not blocked if a receive from %i is posted', (source) => {
    expect(
      proofs(
        scriptOf(
          (r) => r.send(1),
          (r) => r.irecv(source).recv(0, { tag: 5 }),
        ),
      ),
    ).toEqual([]);
  });
});

describe('a rank whose buffers a third rank of its host may hold', () => {
  const many = (count: number, change: Change) => (r: RankScript) =>
    Array.from({ length: count }, () => change(r));
  function sendPairAfter(before: Change, third: Change) {
    const sends: Change = (r) => (before(r), r.send(1));
    return proofs(
      scriptOf(
        sends,
        (r) => r.send(0),
        (r) => third(r.withThread({ settled: false })),
      ),
    );
  }

  test('is not blocked by time', () => {
    expect(
      sendPairAfter(
        many(600, (r) => r.sent(2)),
        same,
      ),
    ).toEqual([]);
  });

  test('nor if it has run ahead in collectives', () => {
    const ahead = many(600, (r) => r.passed('MPI_Bcast'));
    expect(sendPairAfter(ahead, same)).toEqual([]);
  });

  test('is, if those messages are few, or have been received', () => {
    expect(sendPairAfter((r) => r.sent(2), same)).toEqual(PROVEN);
    expect(
      sendPairAfter(
        many(600, (r) => r.sent(2)),
        many(600, (r) => r.received(0)),
      ),
    ).toEqual(PROVEN);
  });
});

describe('a thread outside MPI', () => {
  function withThreadIn(...modules: string[]) {
    const outsideThreads = [{ tid: 9, activity: 'locked' as const, usesMpi: false }];
    const job = receivePair((r) => r.with({ threadLevel: 'multiple', outsideThreads })).confirm();
    const threads = [{ tid: 9, frames: modules.map((module) => ({ name: null, module, source: null })) }];
    const stacks = [{ rank: 1, ops: job.rank(1).detail.ops, clockMs: 0, threads, problem: null }];
    return proofs(job.apply({ ...job.eventsOf('n0')[1], stacks }));
  }

  test('forbids no proof once its stack shows that OpenBLAS or MPI started it', () => {
    expect(withThreadIn('libevent_core-2.1.so.7', 'libpmix.so.2', 'libc.so.6')).toEqual(PROVEN);
    expect(withThreadIn('libc.so.6', 'libopenblas.so.0', 'libc.so.6', 'libc.so.6')).toEqual(PROVEN);
  });

  test.each([
    ['the program started it', ['libopenblas.so.0', 'app', 'libc.so.6', 'libc.so.6']],
    ['a library of the program’s with a name like MPI’s did', ['libc.so.6', 'libmpiutils.so', 'libc.so.6']],
    ['it runs an event loop of the program’s', ['libc.so.6', 'libevent_core-2.1.so.7', 'libc.so.6']],
    ['its stack is cut short', ['libc.so.6', 'libc.so.6', 'libopenblas.so.0']],
    ['it has no stack', []],
  ])('forbids one if %s', (_, modules) => expect(withThreadIn(...modules)).toEqual([]));
});

describe('folded channels', () => {
  const folded = (totals: Partial<FoldedPeer>) => ({
    foldedPeers: [{ peer: 0, sent: 0, received: 0, lowestTag: 0, highestTag: 9, doubtful: false, ...totals }],
  });

  test('a folded send may be the awaited message', () => {
    expect(proofs(receivePair((r) => r.with(folded({ sent: 1 }))))).toEqual([]);
  });

  test('unless its tag lies elsewhere', () => {
    expect(proofs(receivePair((r) => r.with(folded({ sent: 1, lowestTag: 5 }))))).toEqual(PROVEN);
  });

  test('or the totals show that everything has arrived', () => {
    const job = receivePair((r) => r.with(folded({ sent: 1 })));
    job.rank(0).received(1, { tag: 3 });
    expect(proofs(job)).toEqual(PROVEN);
  });

  test('a doubtful channel forbids only proofs about its own sends', () => {
    expect(proofs(sendPair((r) => r.with(folded({ doubtful: true }))))).toEqual([]);
    expect(proofs(sendPair((r) => r.with(folded({ doubtful: true, lowestTag: 5 }))))).toEqual(PROVEN);
    expect(proofs(receivePair((r) => r.with(folded({ doubtful: true }))))).toEqual(PROVEN);
  });
});

describe('receives', () => {
  const sentOne: Change = (r) => r.sent(0).recv(0);

  test('a message that is on its way is no deadlock', () => {
    expect(proofs(scriptOf((r) => r.recv(1), sentOne))).toEqual([]);
    expect(proofs(scriptOf((r) => r.received(1).recv(1), sentOne))).toEqual(PROVEN);
  });

  test('of two on one channel, the first gets the only message', () => {
    expect(proofs(scriptOf((r) => r.irecv(1).irecv(1).wait(0), sentOne))).toEqual([]);
    expect(proofs(scriptOf((r) => r.irecv(1).irecv(1).wait(1), sentOne))).toEqual(PROVEN);
  });

  test('two threads’ receives have no order', () => {
    expect(proofs(scriptOf((r) => r.irecv(1).newThread().irecv(1).wait(1), sentOne))).toEqual([]);
  });

  test('a cancelled one may return, and may leave its message to the next', () => {
    const cancelled = (r: RankScript) => r.irecv(1, {}, { cancelled: true });
    expect(
      proofs(
        scriptOf(
          (r) => cancelled(r).wait(),
          (r) => r.recv(0),
        ),
      ),
    ).toEqual([]);
    expect(proofs(scriptOf((r) => cancelled(r).recv(1), sentOne))).toEqual([]);
  });

  test('MPI_Waitany needs every request to be stuck, and MPI_Waitall one', () => {
    const job = (wait: 'waitany' | 'waitall') =>
      scriptOf(
        (r) => r.irecv(1).irecv(2)[wait](),
        (r) => r.recv(0),
        same,
      );
    expect(proofs(job('waitany'))).toEqual([]);
    expect(proofs(job('waitall'))).toEqual(PROVEN);
  });

  test.each(['waitany', 'waitall'] as const)('an unknown request in a %s may end it, or send', (wait) => {
    const job = scriptOf(
      (r) => r.irecv(1)[wait]().withThread({ unknownRequests: 1 }),
      (r) => r.recv(0),
    );
    expect(proofs(job)).toEqual([]);
  });
});

describe('a wildcard', () => {
  const job = (third: Change) =>
    scriptOf(
      (r) => r.recv(ANY),
      (r) => r.recv(0),
      third,
    );

  test('is starved once every member is stuck', () => {
    expect(proofs(job((r) => r.finalize()))).toEqual(['proven deadlock 0']);
  });

  test('is not blamed on the message of a rank outside its communicator', () => {
    const part = [{ first: 0, count: 2, stride: 1 }];
    const outsider = scriptOf(
      (r) => r.joins('part', part).recv(ANY, { comm: 'part' }),
      (r) => r.joins('part', part).finalize(),
      (r) => r.sent(0),
    );
    expect(proofs(outsider)).toEqual(['proven deadlock 0']);
  });

  test.each<[string, Change]>([
    ['computes', same],
    ['is unwatched', (r) => r.is('unwatched')],
    ['has sent', (r) => r.sent(0).finalize()],
    ['has lost count of its sends', (r) => r.finalize().with({ gaps: ['peers-overflow'] })],
  ])('may be served by a member that %s', (_, third) => expect(proofs(job(third))).toEqual([]));
});
