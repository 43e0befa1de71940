import { writeRecording } from '@rankwatch/core';
import { expect, test, vi } from 'vitest';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE, type AgentSocket } from '../testing/sockets.ts';

const REQUEST = { benchmark: 'latency', hosts: ['n1', 'n2'] };

function next(agent: AgentSocket, type: string) {
  return vi.waitUntil(() => agent.received.find((message) => message.type === type), PATIENCE);
}

async function startHosts(served: ServedHub) {
  const agents = [];
  for (const host of REQUEST.hosts) {
    const agent = (await served.agent(served.token('agent', host))).hello(host);
    agent.send({ type: 'offer' });
    agents.push(agent);
  }
  await expect.poll(() => served.client().bench.hosts.query(), PATIENCE).toEqual(REQUEST.hosts);
  return agents as [AgentSocket, AgentSocket];
}

async function answer(agent: AgentSocket, problem: string | null) {
  agent.send({ type: 'checked', run: (await next(agent, 'check')).run, problem });
}

test.for(['viewer', 'user'] as const)('a %s cannot launch', async (role) => {
  const served = await startHub();
  await expect(served.client(served.token(role)).bench.launch.mutate(REQUEST)).rejects.toMatchObject({
    data: { code: 'FORBIDDEN' },
  });
});

test('a user cannot offer a host', async () => {
  const served = await startHub();
  const agent = (await served.agent(served.token('user'))).hello();
  agent.send({ type: 'offer' });
  expect(await agent.refusal()).toContain('cannot run benchmarks');
});

test.for([
  {
    what: 'has a problem',
    fail: (agent: AgentSocket) => answer(agent, 'no such device'),
    says: 'no such device',
  },
  {
    what: 'goes',
    fail: (agent: AgentSocket) => next(agent, 'check').then(() => agent.socket.close()),
    says: 'its agent has disconnected',
  },
])('where one host $what, none is told to launch', async ({ fail, says }) => {
  const served = await startHub();
  const [first, second] = await startHosts(served);
  const [launch] = await Promise.allSettled([
    served.client().bench.launch.mutate(REQUEST),
    answer(first, null),
    fail(second),
  ]);
  expect(launch).toMatchObject({ reason: { message: `n2 cannot run this: ${says}` } });
  expect(first.received.map(({ type }) => type)).toEqual(['briefed', 'check']);
  expect(await served.client().runs.list.query()).toEqual([]);
});

test("an address reaches whoever asked before it was there, is not stored, and comes only from its rank's host", async () => {
  const served = await startHub();
  const [first, second] = await startHosts(served);
  const [{ id }] = await Promise.all([
    served.client().bench.launch.mutate(REQUEST),
    answer(first, null),
    answer(second, null),
  ]);
  for (const agent of [first, second]) await agent.open((await next(agent, 'launch')).meta, 'hub');

  first.send({ type: 'lookup', run: id, rank: 1 });
  await first.report(1, [], id);
  second.send({ type: 'address', run: id, rank: 1, address: 'c0ffee' });
  expect(await next(first, 'address')).toMatchObject({ rank: 1, address: 'c0ffee' });
  expect(writeRecording((await served.hub.runs.find(id))!)).not.toContain('c0ffee');

  second.send({ type: 'address', run: id, rank: 0, address: 'bad0' });
  expect(await second.refusal()).toContain('n2 has no business with rank 0');
});
