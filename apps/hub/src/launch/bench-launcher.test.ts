import { BENCH_PLAN, completeSpec, writeRecording } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { metaOf, RUN } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import type { AgentSocket } from '../testing/sockets.ts';

const REQUEST = { benchmark: 'latency', hosts: ['n1', 'n2'] };

const startHosts = (served: ServedHub) =>
  Promise.all([served.standingAgent('n1'), served.standingAgent('n2')]);

async function launch(served: ServedHub, agents: AgentSocket[]): Promise<string> {
  const launching = served.client().bench.launch.mutate(REQUEST);
  await Promise.all(agents.map((agent) => agent.answer('check').then(() => agent.answer('launch'))));
  const { id } = await launching;
  for (const agent of agents) await agent.open((await agent.next('launch')).meta, false);
  return id;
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
  agent.send({ type: 'offer', allowsCommands: false, hasSlurm: false });
  expect(await agent.refusal()).toContain('cannot run benchmarks');
});

test.for([
  {
    what: 'has a problem',
    fail: (agent: AgentSocket) => agent.answer('check', { code: 'usage', reason: 'no such device' }),
    says: 'no such device',
  },
  {
    what: 'goes',
    fail: (agent: AgentSocket) => agent.next('check').then(() => agent.socket.close()),
    says: 'its agent does not answer',
  },
])('where one host $what, none is told to launch', async ({ fail, says }) => {
  const served = await startHub();
  const [first, second] = await startHosts(served);
  const [outcome] = await Promise.allSettled([
    served.client().bench.launch.mutate(REQUEST),
    first.answer('check'),
    fail(second),
  ]);
  expect(outcome).toMatchObject({ reason: { message: `n2 cannot run this: ${says}` } });
  expect(first.received.map(({ type }) => type)).toEqual(['welcome', 'synced', 'check']);
  expect(await served.client().runs.list.query()).toEqual([]);
});

test("an address reaches whoever asked before it was there, is not stored, and comes only from its rank's host", async () => {
  const served = await startHub();
  const [first, second] = await startHosts(served);
  const id = await launch(served, [first, second]);

  first.send({ type: 'extension', run: id, body: { type: 'lookup', rank: 1 } });
  await first.report([], id);
  second.send({ type: 'extension', run: id, body: { type: 'address', rank: 1, address: 'c0ffee' } });
  expect((await first.next('extension')).body).toMatchObject({ rank: 1, address: 'c0ffee' });
  expect(writeRecording((await served.hub.runs.find(id))!)).not.toContain('c0ffee');

  second.send({ type: 'extension', run: id, body: { type: 'address', rank: 0, address: 'bad0' } });
  expect((await second.next('refused')).reason).toContain('n2 has no business with rank 0');
});

test("a benchmark that a user reports as n1 blocks no launch there, and one of the hub's own does", async () => {
  const served = await startHub();
  const user = (await served.agent(served.token('user', 'eve'))).hello('n1');
  const value = { spec: completeSpec(REQUEST), hosts: REQUEST.hosts };
  await user.open();
  await user.report([
    { type: 'attachment', attachment: { id: BENCH_PLAN, kind: BENCH_PLAN, host: null, value } },
    { type: 'host', host: 'n1', clockMs: 0, silent: false, machine: null },
  ]);
  expect(await served.client().runs.list.query()).toMatchObject([{ id: RUN, benchmark: 'latency' }]);
  const agents = await startHosts(served);
  const id = await launch(served, agents);

  await expect(served.client().bench.launch.mutate(REQUEST)).rejects.toThrow(
    `n1 is running the benchmark ${id}`,
  );
  await expect(agents[0].open(metaOf(RUN), false)).rejects.toMatchObject({ code: 'forbidden' });
});
