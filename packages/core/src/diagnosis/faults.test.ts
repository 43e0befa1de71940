import { expect, test } from 'vitest';
import type { CompletionQueue } from '../model/fabric.ts';
import { callbackOf, eventOf, queueOf, socketTo } from '../testing/fabric.ts';
import { scriptOf, spreadScriptOf } from '../testing/scripted-step.ts';
import type { RankScript } from '../testing/rank-script.ts';

const listens = (rank: RankScript) => rank.with({ addresses: ['0.0.0.0:1024'] });

/** Rank 0's message to rank 1, on another host, does not arrive. */
const undelivered = (sender: Parameters<RankScript['with']>[0], receiver = sender.callbacks ? sender : {}) =>
  spreadScriptOf(
    2,
    (r) => r.sent(1).recv(1).with(sender),
    (r) => listens(r).recv(0).with(receiver),
  );

test.for([
  { what: 'a few bytes', socket: {}, is: ['suspected peer-unreachable 0,1'] },
  {
    what: 'many bytes, to a host that answers',
    socket: { unacknowledgedBytes: 9000, knock: 'answered' },
    is: ['suspected transport-stall 0,1'],
  },
  {
    what: 'many bytes, to a host that does not',
    socket: { unacknowledgedBytes: 9000, knock: 'unanswered' },
    is: ['suspected peer-unreachable 0,1'],
  },
  {
    what: 'many bytes, before the reachability check is over',
    socket: { unacknowledgedBytes: 9000, knock: 'pending' },
    is: [],
  },
])('retransmitting $what', ({ socket, is }) => {
  const job = undelivered({ sockets: [socketTo(1, socket)] });
  expect(job.confirm().headlines()).toEqual([]);
  expect(job.stall().headlines()).toEqual(is);
});

test.for([
  { what: 'one lost packet', detail: { sockets: [socketTo(1, { retransmits: 1 })] } },
  { what: 'a server that is no host of the run', detail: { sockets: [socketTo(99)] } },
  {
    what: 'a failure that a success has followed',
    detail: { connections: [eventOf('unreachable'), eventOf('connected')] },
  },
  { what: 'shared memory, between hosts', detail: { callbacks: [callbackOf('vader', 'same-host', false)] } },
  { what: 'a transport that carries no messages', detail: { callbacks: [callbackOf('ofi', null, false)] } },
])('$what is blamed for no stall', ({ detail }) => {
  expect(undelivered(detail).stall().conclusions()).toMatchObject([
    { kind: 'transport-stall', layer: 'unknown' },
  ]);
});

test('errors on a port during the wait make it the network', () => {
  const job = undelivered({});
  job.portChanges['n1'] = ['symbol_error of mlx5_0:1 rose by 12'];
  expect(job.stall().conclusions()).toMatchObject([{ kind: 'transport-stall', layer: 'network' }]);
});

test('a network transport that neither end has registered', () => {
  expect(
    undelivered({ callbacks: [callbackOf('openib', 'other-hosts', false)] })
      .stall()
      .headlines(),
  ).toEqual(['suspected progress-missing 0,1']);
});

const fabric = (more: Partial<CompletionQueue>) =>
  queueOf({ name: 'libfabric verbs', posted: 9, completed: 1, polls: 5, ...more });
const SKIPPED = { isPolled: false, isSkipped: true };

test('a queue that nothing polls', () => {
  expect(
    undelivered({}, { queues: [fabric(SKIPPED)] })
      .stall()
      .headlines(),
  ).toEqual(['suspected progress-missing 1']);
});

test.for([
  { what: 'is polled', detail: { queues: [fabric({})] } },
  { what: 'waits while its rank does not run', detail: { queues: [fabric({ isPolled: false })] } },
  { what: 'has nothing under way', detail: { queues: [fabric({ ...SKIPPED, completed: 9 })] } },
  { what: 'is left out beside one that is polled', detail: { queues: [fabric(SKIPPED), fabric({})] } },
  {
    what: 'is left out beside another transport',
    detail: { queues: [fabric(SKIPPED)], callbacks: [callbackOf('uct', 'other-hosts', true)] },
  },
])('a queue that $what is blamed for no stall', ({ detail }) => {
  expect(undelivered({}, detail).stall().headlines()).toEqual(['suspected transport-stall 0,1']);
});

test('sends that an unpolled queue may hold up are no proof', () => {
  const headlines = (queue: CompletionQueue) =>
    scriptOf(
      (r) => r.send(1),
      (r) => r.send(0).with({ queues: [queue] }),
    )
      .stall()
      .headlines();
  expect(headlines(fabric({}))).toEqual(['proven deadlock 0,1']);
  expect(headlines(fabric(SKIPPED))).toEqual(['suspected progress-missing 1']);
});

test('the queue of a rank that has finished costs no proof', () => {
  const idle = { queues: [fabric({ isPolled: false })] };
  const job = scriptOf(
    (r) => r.send(1),
    (r) => r.finalize().is('finished').withThread({ settled: false }).with(idle),
  );
  expect(job.confirm().conclusions()).toMatchObject([{ certainty: 'proven' }]);
});

test('the host that failing pairs share is blamed, also when its agent is cut off too', () => {
  const sendsInVain = (r: RankScript) =>
    r
      .sent(2)
      .recv(2)
      .with({ sockets: [socketTo(2)] });
  const job = spreadScriptOf(3, sendsInVain, sendsInVain, (r) => listens(r).recv(0)).report();
  job.silence('n2').stall(['n0', 'n1']);
  expect(job.conclusions()[0]).toMatchObject({
    kind: 'peer-unreachable',
    culprits: [2],
    summary: expect.stringMatching(/^n2, with rank 2, cannot be reached from n\[0-1\]/),
  });
});

test('two sends that wait for a connection are no deadlock', () => {
  const job = spreadScriptOf(
    2,
    (r) => r.send(1).with({ connections: [eventOf('unreachable')] }),
    (r) => listens(r).send(0),
  );
  expect(job.stall().headlines()).toEqual(['suspected peer-unreachable 0,1']);
});

test('a true cycle of receives stays the program, whatever once went wrong below', () => {
  const job = scriptOf(
    (r) => r.recv(1).with({ connections: [eventOf('bad-address', { peer: 1 })] }),
    (r) => r.recv(0),
  );
  expect(job.stall().headlines()).toEqual(['proven deadlock 0,1']);
});

test('a message from the same host is not called lost while its wait is also for one from afar', () => {
  const waitsFor = (...senders: number[]) =>
    spreadScriptOf(
      2,
      (r) =>
        senders
          .reduce((script, sender) => script.irecv(sender), r)
          .waitall()
          .with({ sockets: [] }),
      (r) => r.sent(0).barrier(),
      (r) => r.sent(0).barrier().with({ sockets: [] }),
    )
      .stall()
      .conclusions();
  expect(waitsFor(2)).toMatchObject([{ kind: 'transport-stall', layer: 'library' }]);
  expect(waitsFor(2, 1)).toMatchObject([{ kind: 'transport-stall', layer: 'unknown' }]);
});

test('a transport that is never polled links to its callbacks, and to its row among the queues', () => {
  const job = undelivered({}, { callbacks: [callbackOf('shm', 'peers', false)] });
  const views = job
    .stall()
    .conclusions()[0]
    ?.evidence.map(({ view }) => view);
  expect(views?.slice(0, 2)).toEqual(['callbacks', 'queues']);
});
