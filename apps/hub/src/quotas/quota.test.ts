import { limits, type RunEvent } from '@rankwatch/core';
import { expect, test, vi } from 'vitest';
import { ENDED, finding, metaOf, RUN, step, STEP, temporaryFolder, warning } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE, subscribe } from '../testing/sockets.ts';
import { Meter } from './meter.ts';
import type { QuotaLimits } from './quota.ts';

async function hubWith(quota: Partial<QuotaLimits>) {
  const served = await startHub(temporaryFolder(), { quota });
  const connect = async (person = 'ada') => (await served.agent(served.token('user', person))).hello();
  return { served, connect, agent: await connect() };
}

const attachment = (id: number, length: number): RunEvent => ({
  type: 'attachment',
  attachment: { id: String(id), kind: 'text', host: null, value: 'x'.repeat(length) },
});

test("runs count until they leave memory, ended or not, over all of an owner's tokens and nobody else's", async () => {
  const { connect, agent } = await hubWith({ liveRuns: 1 });
  await agent.open();
  await agent.report([ENDED]);
  const second = await connect();

  await expect(second.open(metaOf('run002'))).rejects.toThrow("ada is at the hub's limit of 1 live runs");
  expect(await (await connect('bob')).open(metaOf('run003'))).toBe(0);
  expect(await agent.open()).toBe(1);
  agent.send({ type: 'close', run: RUN });
  await expect.poll(() => second.open(metaOf('run002')).catch(() => -1), PATIENCE).toBe(0);
});

test('only the run whose step passes the limit of ranks is refused, and before it takes any', async () => {
  const { served, agent } = await hubWith({ ranks: 10 });
  for (const id of [RUN, 'run002']) await agent.open(metaOf(id));
  await agent.report([step({ size: 8 })]);

  await expect(agent.report([step({ size: 3 })], 'run002')).rejects.toThrow('limit of 10 ranks in live runs');
  expect(served.hub.runs.live('run002')?.run.steps.size).toBe(0);
  await expect(agent.report([step({ size: 8 }), step({ id: '1' })])).resolves.toBeDefined();
});

test('one owner can run steps of the largest size in turn, and two at once', async () => {
  const { served, agent } = await hubWith({});
  const large = (id: number, outcome: 'finished' | null) =>
    step({ id: String(id), size: limits.ranks, outcome });
  await agent.open();
  for (let id = 0; id < 6; id++) await agent.report([large(id, null), large(id, 'finished')]);
  await agent.report([large(6, null), large(7, null)]);

  await expect(agent.report([large(8, null)])).rejects.toThrow('at most 2097152 ranks at once');
  expect((await served.client().runs.report.query({ id: RUN })).steps).toHaveLength(8);
});

test('memory is counted by what is held, so replaced events cost nothing, and a small run outlives a large one', async () => {
  const { agent } = await hubWith({ heldBytes: 2 ** 20, liveRuns: 16 });
  for (const id of [RUN, 'run002']) await agent.open(metaOf(id));
  const text = 'x'.repeat(limits.outputLength);
  for (let end = 0; end < 20; end++) await agent.report([{ type: 'output', output: { end, text } }]);
  await agent.report([attachment(0, 400_000)]);

  await expect(agent.report([attachment(1, 400_000)])).rejects.toThrow('limit of 1 MiB of memory');
  await expect(agent.report([STEP, warning('small')], 'run002')).resolves.toBeDefined();
});

test('a short frame cannot name ranks without end', async () => {
  const { served, connect } = await hubWith({ heldBytes: Infinity });
  const agent = await connect();
  const large = finding({ culprits: [[0, limits.ranks, 1]] });
  await agent.open();

  await expect(agent.report(Array.from({ length: 17 }, () => large))).rejects.toThrow(
    'more than 16,777,216 ranks',
  );
  expect(served.hub.runs.live(RUN)?.run.findings).toEqual([]);
});

test('connections and subscriptions share a limit, and free it as they end', async () => {
  const { served, connect, agent } = await hubWith({ connections: 2 });
  const follow = () => subscribe(served.url, served.token('user'), 'runs.followList', {});
  await agent.open();
  const first = await follow();
  await expect.poll(() => first.views, PATIENCE).toHaveLength(1);
  const second = await follow();

  await expect.poll(() => second.errorCodes, PATIENCE).toEqual(['CONFLICT']);
  expect(await (await connect()).refusal()).toContain('limit of 2 connections');
  for (const { socket } of [first, agent]) socket.close();
  const isAccepted = async () => {
    const next = await connect();
    return Promise.race([
      next.closed.then(() => false),
      vi.waitUntil(() => next.received[0], PATIENCE).then(({ type }) => type === 'welcome'),
    ]);
  };
  for (let count = 0; count < 2; count++) await expect.poll(isAccepted, PATIENCE).toBe(true);
});

test('frames that are never finished count together', async () => {
  const { connect, agent } = await hubWith({ unreadBytes: 300_000 });
  await agent.open();
  for (let id = 0; id < 3; id++) await agent.report([attachment(id, 200_000)]);
  const others = [await connect(), await connect()];
  for (const { socket } of others) socket.send('x'.repeat(200_000), { fin: false });

  expect(await Promise.race(others.map((each) => each.refusal()))).toContain('of unread frames');
});

test('a sender past its rate waits and loses nothing, while others are served', async () => {
  const { served, connect, agent } = await hubWith({ bytesPerSecond: 100_000 });
  const other = await connect('bob');
  await Promise.all([agent.open(), other.open(metaOf('run002'))]);
  const startedAt = performance.now();
  agent.send({ type: 'events', run: RUN, events: [attachment(0, 150_000)], end: null });
  const [slowedAt] = await Promise.all([
    agent.report([STEP]).then(() => performance.now()),
    other.report([STEP], 'run002'),
  ]);

  expect(slowedAt - startedAt).toBeGreaterThan(990);
  expect(served.hub.runs.live(RUN)?.run.attachments.size).toBe(1);
});

test('a meter charges what its caller does, and makes the next wait for it', async () => {
  const meter = new Meter(1 / 30);
  const work = async () => {
    await meter.turn();
    const startedAt = performance.now();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return startedAt;
  };
  const [first, second] = await Promise.all([work(), work()]);

  expect(second - first).toBeGreaterThan(95);
});
