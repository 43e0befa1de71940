import { expect, test } from 'vitest';
import type { RankDetail } from '../model/detail.ts';
import { limits } from '../model/limits.ts';
import { eventOf, socketTo } from '../testing/fabric.ts';
import { spreadScriptOf } from '../testing/scripted-step.ts';
import { trafficOf } from './traffic.ts';

type Tables = Partial<RankDetail>;

const endOf = (localAddress: string, remoteAddress: string, meaning: 'connected' | 'accepted') => ({
  socket: socketTo(0, { localAddress, remoteAddress, retransmits: 0, unacknowledgedBytes: 0 }),
  event: eventOf(meaning, { layer: 'tcp', localAddress, remoteAddress }),
});
const dialled = endOf('10.0.0.0:40000', '10.0.0.1:1024', 'connected');
const accepted = endOf('10.0.0.1:1024', '10.0.0.0:40000', 'accepted');
const again = endOf('10.0.0.0:40001', '10.0.0.1:1024', 'connected');
const acceptedAgain = endOf('10.0.0.1:1024', '10.0.0.0:40001', 'accepted');
const dialledBack = endOf('10.0.0.1:40000', '10.0.0.0:1024', 'connected');
const toServer = endOf('10.0.0.0:40002', '10.0.0.99:80', 'connected');

/** Rank 0's message to rank 1, on another host, does not arrive. */
const stalled = (sender: Tables, receiver: Tables) =>
  spreadScriptOf(
    2,
    (r) =>
      r
        .sent(1)
        .recv(1)
        .with({
          addresses: ['0.0.0.0:1024'],
          sockets: [dialled.socket],
          connections: [dialled.event],
          ...sender,
        }),
    (r) =>
      r.recv(0).with({
        addresses: ['0.0.0.0:1024'],
        sockets: [accepted.socket],
        connections: [accepted.event],
        ...receiver,
      }),
  ).stall();

const cases: [string, boolean, Tables, Tables][] = [
  ['is open', false, {}, {}],
  ['is gone at the sender', true, { sockets: [] }, {}],
  ['is gone at the receiver', true, {}, { sockets: [] }],
  ['is gone at both ends', true, { sockets: [] }, { sockets: [] }],
  ['is closing', true, { sockets: [{ ...dialled.socket, state: 'closing' }] }, {}],
  ['is gone, with no events', true, { connections: null }, { sockets: [], connections: null }],
  [
    'was made again after a reset',
    true,
    { sockets: [again.socket], connections: [dialled.event, again.event] },
    { sockets: [accepted.socket, acceptedAgain.socket] },
  ],
  ['was lost, as its layer says', true, { connections: [eventOf('lost', { layer: 'ucx', peer: 1 })] }, {}],
  ['was made from both ends at once', false, {}, { connections: [accepted.event, dialledBack.event] }],
  ['to a server is gone', false, { connections: [dialled.event, toServer.event] }, {}],
  ['cannot be seen', false, { sockets: null }, {}],
  [
    'is among too many to list',
    false,
    { sockets: Array.from({ length: limits.socketsPerRank }, () => toServer.socket) },
    {},
  ],
];

test.for(cases)('a connection that %s is broken: %s', ([, isBroken, sender, receiver]) => {
  expect(trafficOf(stalled(sender, receiver).step).hasBrokenConnection).toBe(isBroken);
});

test('a connection to a rank that has finished is not broken', () => {
  const job = stalled({ sockets: [] }, { sockets: [] });
  job.rank(1).is('finished');
  expect(trafficOf(job.report().step).hasBrokenConnection).toBe(false);
});

test('a connection that closes after the finding, as the job is ended, is not why it stalled', () => {
  const job = stalled({}, {}).reconcile();
  job.rank(1).with({ sockets: [] });
  expect(trafficOf(job.confirm().step).hasBrokenConnection).toBe(false);
});
