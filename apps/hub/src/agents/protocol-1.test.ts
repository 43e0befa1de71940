/** Every frame here is in the form that the first release sends. */
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { benchOf, limits, readRecording } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { ENDED, finding, metaOf, RUN, warning } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE, subscribe } from '../testing/sockets.ts';

const id = RUN;
const world = (index: number, size = 2) => ({ type: 'world', index, size, library: 'MPICH' });
const { step: _, ...FINDING } = { ...finding().finding, culprits: [0, 1] };
const row = (rank: number) => [rank, 100 + rank, 2, 2, 1, 0, null, null, null, null, null, 0];

async function connect(served: ServedHub, token = served.token('user')) {
  const agent = await served.agent(token);
  const send = (message: object) => agent.socket.send(Buffer.from(JSON.stringify(message)));
  send({ type: 'hello', protocol: 1, host: 'n01', version: '0.1.0' });
  return {
    agent,
    send,
    open: (meta = metaOf(id)) =>
      agent.storedAfter({ json: { type: 'open', meta, diagnosedBy: 'sender', uid: 1000 } }),
    facts: (seq: number, facts: unknown[], run = id) =>
      agent.storedAfter({ json: { type: 'facts', run, seq, facts } }),
    sample(index: number, ranks: number[], rest: object = {}, of?: object) {
      const samples = {
        world: index,
        clockMs: 0,
        answered: 0,
        summaries: ranks.map(row),
        details: [],
        ...rest,
      };
      send({ type: 'samples', run: id, samples, of });
    },
  };
}

async function startWatch() {
  const served = await startHub();
  const watch = await connect(served);
  await watch.open();
  await watch.facts(1, [world(1)]);
  watch.sample(1, [0, 1]);
  const { runs } = served.client();
  await expect.poll(() => runs.get.query({ id }), PATIENCE).toMatchObject({ watchedRanks: 2 });
  return { served, watch, runs };
}

test("a watch's two worlds become steps, with their hosts, history, findings and output", async () => {
  const { served, watch, runs } = await startWatch();
  expect(await watch.facts(2, [world(2, 3)])).toBe(2);
  watch.sample(2, [0, 1]);
  watch.sample(2, [2], {}, { host: 'n02', silent: false });
  watch.send({ type: 'output', run: id, output: { end: 3, text: 'hi\n' } });
  watch.send({ type: 'invite', run: id, ticket: {} });
  const end = { outcome: 'aborted', exitCode: 124, endedAt: 9000 };
  expect(
    await watch.facts(3, [
      { type: 'finding', finding: FINDING },
      { type: 'ended', end },
    ]),
  ).toBe(4);

  expect(await runs.report.query({ id })).toMatchObject({
    outcome: 'aborted',
    steps: [
      { id: '0', worldSize: 2, watchedRanks: 2, outcome: 'finished' },
      { id: '1', worldSize: 3, watchedRanks: 3, outcome: 'aborted' },
    ],
    findings: [{ step: '1', kind: 'deadlock', culprits: [0, 1] }],
  });
  expect(await runs.get.query({ id })).toMatchObject({ owner: 'ada', hostlist: 'n[01-02]' });
  expect(await runs.output.query({ id })).toEqual({ end: 3, text: 'hi\n' });
  expect((await served.hub.runs.find(id))?.steps.get('1')?.history.length).toBeGreaterThan(0);
  expect(new Set(watch.agent.received.map(({ type }) => type))).toEqual(new Set(['stored', 'focus']));
});

test('on a new connection to a restarted hub it sends all again, and nothing is lost or doubled', async () => {
  const { served, watch } = await startWatch();
  const later = [warning('once'), world(2)];
  await watch.facts(2, later);
  await served.stop();

  const restarted = await startHub(served.folder);
  const again = await connect(restarted);
  expect(await again.open()).toBe(0);
  expect(await again.facts(1, [world(1), ...later])).toBe(3);
  again.sample(2, [0, 1]);
  await again.facts(4, [ENDED]);
  expect(await restarted.client().runs.report.query({ id })).toMatchObject({
    outcome: 'finished',
    warnings: [{ text: 'once' }],
    steps: [
      { watchedRanks: 2, outcome: 'finished' },
      { watchedRanks: 2, outcome: 'finished' },
    ],
  });
});

test('focus, stacks and a stop reach it in its own form', async () => {
  const { served, watch, runs } = await startWatch();
  const heard = (message: object) =>
    expect
      .poll(() => watch.agent.received, PATIENCE)
      .toContainEqual(expect.objectContaining({ run: id, ...message }));
  await subscribe(served.url, served.token(), 'runs.followRank', { id, rank: 1 });
  await heard({ type: 'focus', ranks: [1] });

  await served.client().stacks.take.mutate({ id });
  await heard({ type: 'stacks', ranks: [0, 1] });
  const threads = [{ tid: 1, frames: [{ name: 'solve', module: 'app', source: null }] }];
  watch.sample(1, [], { stacks: [{ rank: 1, ops: 2, clockMs: 0, threads, problem: null }] });
  await expect
    .poll(async () => JSON.stringify(await served.client().stacks.get.query({ id })), PATIENCE)
    .toContain('solve');

  await runs.stop.mutate({ id });
  await heard({ type: 'stop', person: 'ada' });
  await watch.facts(2, [{ type: 'ending', by: 'stop' }]);
  await expect.poll(() => runs.get.query({ id }), PATIENCE).toMatchObject({ orders: [{ state: 'done' }] });
});

test("a benchmark has the results of the release's own recording of it", async () => {
  const file = path.join(import.meta.dirname, '../../../../e2e/compat/releases/0.1.0/files/pairs.rankwatch');
  const text = gunzipSync(readFileSync(file)).toString();
  const [{ meta }, ...events] = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  const facts = ['bench', 'world', 'bench-news', 'share-ended'].flatMap((type) =>
    events.filter((event) => event.type === type),
  );
  const served = await startHub();
  const bench = await connect(served);
  await bench.open(meta);
  for (const [index, fact] of facts.entries())
    expect(await bench.facts(index + 1, [fact], meta.id)).toBe(index + 1);

  const [recorded, reported] = [readRecording(text), (await served.hub.runs.find(meta.id))!];
  expect(reported.end?.outcome).toBe(recorded.end?.outcome);
  expect(benchOf(reported)?.pairs.size).toBeGreaterThan(0);
  expect(benchOf(reported)?.pairs).toEqual(benchOf(recorded)?.pairs);
});

test('a fact that changes nothing is confirmed too', async () => {
  const { watch } = await startWatch();
  const ended = { type: 'share-ended', host: 'n01', endedAt: 1 };

  expect([await watch.facts(2, [ended]), await watch.facts(3, [ended])]).toEqual([2, 3]);
});

test('its standing agent is told to upgrade', async () => {
  const served = await startHub();
  const { agent, send } = await connect(served, served.token('agent', 'n01'));
  send({ type: 'offer', uid: 1000 });

  expect(await agent.refusal()).toBe('the agent speaks protocol 1 and the hub 2; upgrade the agent');
});

test("it is refused somebody else's run, and the adapter's copy counts against its quota", async () => {
  const { served } = await startWatch();
  const token = served.token('user', 'bob');
  await expect((await connect(served, token)).open()).rejects.toThrow("not this user token's");

  const outcomes = [];
  for (const run of ['large1', 'large2', 'large3']) {
    const watch = await connect(served, token);
    await watch.open(metaOf(run));
    outcomes.push(await watch.facts(1, [world(1, limits.ranks)], run).catch(() => watch.agent.refusal()));
  }
  expect(outcomes).toEqual([1, 1, expect.stringContaining('limit of 4,194,304 ranks')]);
});
