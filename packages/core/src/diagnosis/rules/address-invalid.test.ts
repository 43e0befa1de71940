import { expect, test } from 'vitest';
import type { ConnectionEvent } from '../../model/fabric.ts';
import { eventOf } from '../../testing/fabric.ts';
import { spreadScriptOf, type ScriptedStep } from '../../testing/scripted-step.ts';
import { postMortem } from '../post-mortem.ts';

const lookUp = (tid: number, peer = 0, detail = 'pml.ucx.4.1') =>
  eventOf('resolved', { layer: 'pmix', event: 'PMIx_Get', detail, tid, peer, remoteAddress: '' });
const endpoint = (tid: number, meaning: ConnectionEvent['meaning'], remoteAddress = 'ucx:00') =>
  eventOf(meaning, {
    layer: 'ucx',
    event: 'ucp_ep_create',
    tid,
    remoteAddress,
    status: meaning === 'resolved' || meaning === 'pending' ? 0 : -5,
  });

/** Rank 1 dies in a send to rank 0. Rank 2 has told no address, as in a large job. */
function jobAfter(...connections: ConnectionEvent[]) {
  const death = { how: 'fatal-error', code: 1, signal: null, atUs: 1 } as const;
  return spreadScriptOf(
    3,
    (r) => r.recv(1).with({ addresses: ['ucx:00'] }),
    (r) =>
      r
        .send(0)
        .is('died')
        .with({ addresses: ['ucx:11'], connections, death }),
    (r) => r.barrier(),
  );
}

const verdictOf = (job: ScriptedStep) => postMortem(job.report().end('failed', 1).step);
const deathAfter = (...connections: ConnectionEvent[]) => verdictOf(jobAfter(...connections));

test('a peer that the launcher kills at once is not why its address was invalid', () => {
  const job = jobAfter(lookUp(8), endpoint(8, 'bad-address'));
  job
    .rank(0)
    .is('died')
    .with({ death: { how: 'signalled', code: null, signal: 'SIGKILL', atUs: 1 } });
  expect(verdictOf(job)).toMatchObject([{ kind: 'address-invalid', culprits: [1] }]);
});

test('names the peer, the thread that failed, and only those that were connecting to the same peer', () => {
  const others = [lookUp(5, 0, 'pml.base.2.0'), lookUp(6, 2), lookUp(7)];
  expect(deathAfter(...others, lookUp(8), endpoint(8, 'bad-address'))).toMatchObject([
    {
      kind: 'address-invalid',
      culprits: [1],
      summary:
        'Rank 1 on n1 had no valid address for rank 0 on n0 when connecting: ucp_ep_create. It failed in thread 8, after thread 7 had also begun to connect to that rank.',
    },
  ]);
});

test.for(['unreachable', 'note', 'pending'] as const)(
  'an address that its rank never published is invalid, though the outcome is %s',
  (meaning) => {
    expect(deathAfter(lookUp(8), lookUp(9, 2), endpoint(8, meaning, 'ucx:ff'))).toMatchObject([
      { summary: expect.stringMatching(/for rank 0 on n0 .*\(not the address that rank 0 published\)\.$/) },
    ]);
  },
);

test("another thread's success does not make up for the failure, and the same thread's does", () => {
  const failure = [lookUp(8), endpoint(8, 'bad-address')];
  expect(deathAfter(...failure, lookUp(7), endpoint(7, 'resolved'))).toMatchObject([
    { kind: 'address-invalid' },
  ]);
  expect(deathAfter(...failure, lookUp(8), endpoint(8, 'resolved'))).toMatchObject([{ kind: 'rank-died' }]);
});

test("no peer is named from another thread's look-up, or from that of another key", () => {
  expect(
    deathAfter(lookUp(8, 0, 'pml.base.2.0'), lookUp(7), endpoint(8, 'bad-address', 'ucx:ff')),
  ).toMatchObject([
    { summary: 'Rank 1 on n1 had no valid address for ucx:ff when connecting: ucp_ep_create.' },
  ]);
});

test.for([
  {
    what: 'threads that all connect',
    events: [endpoint(7, 'resolved'), endpoint(8, 'resolved')],
    kind: 'rank-died',
  },
  { what: 'a right address out of reach', events: [endpoint(8, 'unreachable')], kind: 'peer-unreachable' },
  {
    what: 'an address that cannot be checked',
    events: [lookUp(8, 2), endpoint(8, 'note', 'ucx:22')],
    kind: 'rank-died',
  },
])('no address is blamed for $what', ({ events, kind }) => {
  expect(deathAfter(lookUp(7), lookUp(8), ...events)).toMatchObject([{ kind }]);
});
