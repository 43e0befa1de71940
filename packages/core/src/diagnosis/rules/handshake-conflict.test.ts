import { expect, test } from 'vitest';
import type { RankDetail } from '../../model/detail.ts';
import type { ConnectionEvent } from '../../model/fabric.ts';
import { eventOf, queueOf, socketTo } from '../../testing/fabric.ts';
import type { RankScript } from '../../testing/rank-script.ts';
import { spreadScriptOf } from '../../testing/scripted-step.ts';
import { postMortem } from '../post-mortem.ts';

const SHARED = '172.17.0.1:1024';
const dial = { layer: 'tcp', event: 'connect', localAddress: '172.17.0.1:40000', remoteAddress: SHARED };
const dialled = eventOf('connected', dial);
const lookUp = (peer: number) =>
  eventOf('resolved', { layer: 'pmix', event: 'PMIx_Get', detail: 'btl.tcp.4.1', peer, remoteAddress: '' });
const link = (localAddress: string, remoteAddress: string) =>
  socketTo(0, { localAddress, remoteAddress, retransmits: 0, unacknowledgedBytes: 0 });

/** Every rank is in a barrier, and listens on the port that its place on its host gives it. Every host has a docker0. */
function stuck(hostCount: number, ...details: Partial<RankDetail>[]) {
  const job = spreadScriptOf(
    hostCount,
    ...details.map((detail, rank) => (script: RankScript) => {
      const addresses = [`0.0.0.0:${1024 + Math.floor(rank / hostCount)}`];
      script.barrier().with({ library: 'Open MPI v4.1.4', addresses, sockets: [], ...detail });
    }),
  );
  for (const host of job.hosts) job.interfaces[host] = [{ name: 'docker0', ip: '172.17.0.1' }];
  return job;
}

test('names both ends, the rank that was reached, the address and the interface', () => {
  expect(
    stuck(2, {}, {}, { connections: [lookUp(1), dialled] }, {})
      .stall()
      .conclusions(),
  ).toMatchObject([
    {
      kind: 'handshake-conflict',
      layer: 'network',
      culprits: [1, 2],
      summary:
        'Rank 2 on n0 connected to 172.17.0.1:1024 for rank 1 on n1, but reached rank 0 on n0: 172.17.0.1 is on docker0 of n[0-1].',
    },
  ]);
});

test('a neighbour that has the same port for IPv6 hides neither end', () => {
  const crossed = { addresses: ['0.0.0.0:1025', '[::]:1024'] };
  const job = stuck(2, {}, {}, { ...crossed, connections: [dialled] }, crossed);
  expect(job.stall().conclusions()).toMatchObject([
    { summary: expect.stringContaining('for rank 1 on n1, but reached rank 0') },
  ]);
});

test('of several ranks at the address, the one that was looked up is named, and otherwise none', () => {
  expect(
    stuck(3, { connections: [lookUp(2), dialled] }, {}, {})
      .stall()
      .headlines(),
  ).toEqual(['suspected handshake-conflict 0,2']);
  expect(
    stuck(3, { connections: [dialled] }, {}, {})
      .stall()
      .conclusions(),
  ).toMatchObject([
    { culprits: [0], summary: expect.stringContaining('for a rank of another host, but reached itself') },
  ]);
});

test('a rank dies of a refused path to a peer, unless it has reached that peer since', () => {
  const refused = eventOf('unreachable', { ...dial, detail: 'connection refused' });
  const connected = eventOf('connected', {
    ...dial,
    localAddress: '10.0.0.0:1',
    remoteAddress: '10.0.0.1:1024',
  });
  const deathAfter = (...connections: ConnectionEvent[]) => {
    const death = { how: 'fatal-error', code: 1, signal: null, atUs: 1 } as const;
    const job = stuck(2, { addresses: ['0.0.0.0:2000'], sockets: null, connections, death }, {});
    job.rank(0).is('died');
    return postMortem(job.report().end('failed', 1).step);
  };
  expect(deathAfter(connected, refused)).toMatchObject([
    {
      kind: 'handshake-conflict',
      summary: expect.stringContaining('for rank 1 on n1, but was refused by its own host'),
    },
  ]);
  expect(deathAfter(refused, connected)).toMatchObject([{ kind: 'rank-died' }]);
});

test('a third host is answered by the wrong one of two', () => {
  const ends = { localAddress: '10.0.0.0:40000', remoteAddress: SHARED };
  const accepted = { layer: 'tcp', localAddress: SHARED, remoteAddress: ends.localAddress };
  const job = stuck(
    3,
    { connections: [lookUp(1), eventOf('connected', { ...dial, ...ends })] },
    {},
    { connections: [eventOf('accepted', accepted)] },
  );
  job.interfaces['n0'] = [];
  job.interfaces['n2'] = [{ name: 'eth1', ip: '172.17.0.1' }];
  expect(job.stall().conclusions()).toMatchObject([
    {
      culprits: [0, 1],
      summary: expect.stringContaining(
        'reached rank 2 on n2: 172.17.0.1 is on docker0 of n1 and eth1 of n2.',
      ),
      nextStep: expect.stringContaining('btl_tcp_if_exclude lo,docker0,eth1'),
    },
  ]);
});

test.for([
  { detail: {}, says: '`--mca btl_tcp_if_exclude lo,docker0`' },
  { detail: { settings: ['OMPI_MCA_btl_tcp_if_exclude=lo,ib0'] }, says: 'exclude lo,ib0,docker0`' },
  { detail: { settings: ['OMPI_MCA_btl_tcp_if_include=eth0,docker0'] }, says: 'narrow `btl_tcp_if_include`' },
  { detail: { queues: [queueOf({ name: 'UCX worker 1' })] }, says: 'other interfaces in `UCX_NET_DEVICES`' },
  { detail: { queues: [queueOf({ name: 'libfabric tcp' })] }, says: 'another interface in `FI_TCP_IFACE`' },
])('the advice fits the stack and its settings: $says', ({ detail, says }) => {
  expect(
    stuck(2, { ...detail, connections: [dialled] }, {})
      .stall()
      .conclusions(),
  ).toMatchObject([{ nextStep: expect.stringContaining(says) }]);
});

test.for([
  { what: 'MPI does not use it', detail: { connections: [{ ...dialled, remoteAddress: '10.0.0.1:1024' }] } },
  {
    what: 'ranks of one host use it among themselves',
    detail: { connections: [dialled], sockets: [link(dial.localAddress, SHARED)] },
  },
  { what: 'the rank at home was the one wanted', detail: { connections: [lookUp(0), dialled] } },
  {
    what: 'the peer was then reached by another',
    detail: { connections: [lookUp(1), dialled], sockets: [link('10.0.0.0:40001', '10.0.0.1:1024')] },
  },
])('a shared address is not blamed for a stall if $what', ({ detail }) => {
  expect(stuck(2, {}, {}, detail, {}).stall().conclusions()).toMatchObject([{ kind: 'transport-stall' }]);
});
