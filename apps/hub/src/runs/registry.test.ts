import { setImmediate as nextTurn } from 'node:timers/promises';
import { createRunState, type HubMessage } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { computing, ENDED, finding, metaOf, RUN, warning, WORLD } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';
import { LiveRun } from './live-run.ts';

const id = RUN;

test('a restarted hub has its tokens, runs and findings, and shows a run as lost until its agent is back', async () => {
  const first = await startHub();
  const token = first.token();
  const agent = (await first.agent(token)).hello();
  await agent.open();
  await agent.report(1, [WORLD, finding()]);
  await first.stop();

  const second = await startHub(first.folder);
  const { runs } = second.client(token);
  expect(await runs.list.query()).toMatchObject([{ id, status: 'lost', findingKind: 'deadlock' }]);

  const returned = (await second.agent(token)).hello();
  expect(await returned.open()).toBe(2);
  returned.sample([computing(0), computing(1)]);
  await expect.poll(() => runs.list.query(), PATIENCE).toMatchObject([{ id, status: 'running' }]);
  await returned.report(3, [ENDED]);
  expect(await runs.report.query({ id })).toMatchObject({
    outcome: 'finished',
    warnings: [],
    findings: [{ kind: 'deadlock', culprits: [0, 1] }],
  });
});

test('facts that are sent again are not applied again', async () => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  await agent.open();
  await agent.report(1, [WORLD, finding(), finding({ status: 'withdrawn' })]);

  expect(await agent.report(2, [finding()])).toBe(3);
  expect(await agent.report(3, [finding(), warning('new')])).toBe(4);
  expect(await served.client().runs.report.query({ id })).toMatchObject({
    findings: [{ status: 'withdrawn' }],
    warnings: [{ text: 'new' }],
  });
});

test('facts that never arrived leave a marked gap', async () => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  await agent.open();
  await agent.report(1, [WORLD]);

  expect(await agent.report(5, [warning('later')])).toBe(5);
  expect((await served.hub.runs.find(id))?.warnings).toMatchObject([
    { text: expect.stringContaining('3 events from n01 were lost') },
    { text: 'later' },
  ]);
});

test("an old connection that closes late does not take its successor's place", async () => {
  const served = await startHub();
  const old = (await served.agent()).hello();
  await old.open();
  const successor = (await served.agent()).hello();
  await successor.open();
  old.socket.close();
  await expect.poll(() => served.hub.fleet.agents(), PATIENCE).toHaveLength(1);
  await served.client().runs.stop.mutate({ id });

  await expect.poll(() => successor.received.at(-1), PATIENCE).toMatchObject({ type: 'stop' });
});

test('the ranks of a silent host are unknown, not dead, until it reports again', async () => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  const rank = async () => (await served.client().runs.ranks.query({ id, ranks: [0] }))[0]?.state;
  await agent.open();
  await agent.report(1, [WORLD]);
  agent.sample([computing(0), computing(1)]);
  await expect.poll(rank, PATIENCE).toBe('running');

  served.hub.runs.tick(4000);
  expect(await rank()).toBe('unknown');
  agent.sample([]);
  await expect.poll(rank, PATIENCE).toBe('running');
});

test('a fact is confirmed only once the store has it', async () => {
  let isFull = false;
  const sent: HubMessage[] = [];
  const confirmed = () => sent.findLast((message) => message.type === 'stored')?.seq;
  const run = new LiveRun({
    state: createRunState(metaOf(id), 'ada'),
    save: async () => !isFull,
    onEvent() {},
  });
  run.attach('n01', (message) => sent.push(message), 'sender');

  isFull = true;
  run.takeFacts('n01', 1, [WORLD, ENDED]);
  run.tick(250);
  run.attach('n02', () => {}, 'sender');
  await nextTurn();
  expect(confirmed()).toBe(0);
  isFull = false;
  run.tick(250);
  await nextTurn();
  expect(confirmed()).toBe(2);
});
