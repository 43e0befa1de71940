import {
  encodeMessage,
  limits,
  PROTOCOL,
  unpackFinding,
  type AgentMessage,
  type RunEvent,
} from '@rankwatch/core';
import { describe, expect, test } from 'vitest';
import { unpackRecording } from '../store/recording-file.ts';
import { computing, ENDED, finding, metaOf, RUN, samples, step, STEP, warning } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';

const id = RUN;
const hello = (protocol: number = PROTOCOL.newest, oldestProtocol = protocol): string =>
  encodeMessage({ type: 'hello', protocol, oldestProtocol, host: 'n02', version: '1.0.0' });
const OPEN: AgentMessage = { type: 'open', meta: metaOf('run002'), isLog: true };
const END = { seq: 1, answered: 0, wantsStored: true };
const FORBIDDEN = { code: 'forbidden' };
const NOTE: RunEvent = { type: 'note', note: { person: 'root', at: 1, text: 'forged' } };
const ORDER: RunEvent = {
  type: 'order',
  order: {
    id: 'launch n02',
    kind: 'launch',
    host: 'n02',
    person: 'root',
    askedAt: 1,
    state: 'asked',
    problem: null,
  },
};

describe('bad frames', () => {
  test.for([
    { what: 'bytes that are not JSON', frames: [Buffer.of(0xc1)], says: 'not JSON' },
    { what: 'an empty frame', frames: [Buffer.of()], says: 'not JSON' },
    { what: 'a frame cut short', frames: [hello().slice(0, 9)], says: 'not JSON' },
    { what: 'a run before hello', frames: [encodeMessage(OPEN)], says: 'must be hello' },
    { what: 'a second hello', frames: [hello(), hello()], says: 'must be hello' },
    { what: 'only newer protocols', frames: [hello(PROTOCOL.newest + 1)], says: 'upgrade the hub' },
    { what: 'an older protocol', frames: [hello(0)], says: 'upgrade the agent' },
    { what: 'a million lists', frames: [hello(), `[${'[],'.repeat(2 ** 20)}0]`], says: 'objects and lists' },
    {
      what: 'a run id that is a path',
      frames: [hello(), encodeMessage({ ...OPEN, meta: { ...OPEN.meta, id: '../run002' } })],
      says: 'malformed at meta.id',
    },
  ])('$what: the connection ends with the reason, and no other does', async ({ frames, says }) => {
    const served = await startHub();
    const good = (await served.agent()).hello();
    await good.open();
    const bad = await served.agent();
    for (const frame of [...frames, encodeMessage(OPEN)]) bad.socket.send(frame);

    expect(await bad.refusal()).toContain(says);
    expect(served.log).toEqual([expect.stringContaining(says)]);
    expect(await good.report([STEP])).toBe(1);
    expect(await served.client().runs.list.query()).toMatchObject([{ id }]);
  });

  test('a frame over the limit ends its connection', async () => {
    const served = await startHub();
    const agent = await served.agent();
    agent.socket.send(Buffer.alloc(limits.frameBytes + 1));

    expect(await agent.closed).toBe(1009);
    expect(await (await served.agent()).hello().open()).toBe(0);
  });

  const nested: unknown = JSON.parse('['.repeat(100) + ']'.repeat(100));
  test.for([
    { event: { type: 'warning', warning: 7 }, says: 'malformed at warning' },
    { event: step({ size: 3 }), says: 'has 2 ranks, and not 3' },
    {
      event: { type: 'attachment', attachment: { id: '', kind: '', host: null, value: nested } },
      says: 'nested',
    },
  ])('a bad message fails its run, and not its connection: $says', async ({ event, says }) => {
    const served = await startHub();
    const agent = (await served.agent()).hello();
    await agent.open();
    await agent.open(metaOf('run002'));
    const json = { type: 'events', run: id, events: [STEP, event], end: END };

    await expect(agent.storedAfter({ json })).rejects.toMatchObject({
      run: id,
      reason: expect.stringContaining(says),
    });
    expect(await agent.report([STEP], 'run002')).toBe(1);
  });

  test.for([
    { rank: 2, says: 'rank 2 is outside a world of 2' },
    { rank: 0, says: 'rank 0 does not run on n02' },
  ])('a sample is refused where $says, whichever host it names', async ({ rank, says }) => {
    const served = await startHub();
    const [first, second] = [(await served.agent()).hello('n01'), (await served.agent()).hello('n02')];
    for (const agent of [first, second]) await agent.open(metaOf(id), false);
    await first.report([STEP, samples([computing(0)])]);

    await expect(
      second.report([STEP, samples([{ ...computing(rank), state: 'died' }], 'n01')]),
    ).rejects.toThrow(says);
    expect(served.hub.runs.live(id)?.run.steps.get('0')?.ranks.state(0)).toBe('computing');
  });
});

describe('a later release', () => {
  test('is answered in the newest version that both speak', async () => {
    const agent = await (await startHub()).agent();
    agent.socket.send(hello(PROTOCOL.newest + 5, PROTOCOL.oldest));

    expect(await agent.next('welcome')).toEqual({ type: 'welcome', protocol: PROTOCOL.newest });
    expect(await agent.open()).toBe(0);
  });

  test('has its messages, events and fields skipped, and its kinds of finding kept in the store and an export', async () => {
    const first = await startHub();
    const agent = (await first.agent()).hello();
    await agent.open();
    agent.socket.send(JSON.stringify({ type: 'gossip', run: id }));
    const novel = { ...finding({ kind: 'cosmic-ray' }).finding, layer: 'sky', certainty: 'sure', flux: 3 };
    const events = [
      { type: 'weather' },
      { ...STEP, colour: 'red' },
      { type: 'finding', finding: novel },
      ENDED,
    ];
    await agent.storedAfter({ json: { type: 'events', run: id, events, end: END, priority: 1 } });
    await first.stop();

    const { runs } = (await startHub(first.folder)).client();
    const findings = [{ kind: 'cosmic-ray', layer: 'unknown', certainty: 'suspected', culprits: [0, 1] }];
    const exported = unpackRecording(Buffer.from((await runs.recording.query({ id })).base64, 'base64'));
    expect(await runs.list.query()).toMatchObject([{ findingKind: 'cosmic-ray', worldSize: 2 }]);
    expect(await runs.report.query({ id })).toMatchObject({ findings });
    expect(exported.findings.map(unpackFinding)).toMatchObject(findings);
    expect(first.log).toEqual([]);
  });
});

describe('who may report', () => {
  test("an agent's token, for its own host only, and under a name that no person has", async () => {
    const served = await startHub();
    const token = served.token('agent', 'n01');

    expect(await (await served.agent(token)).hello('n01').open()).toBe(0);
    expect(await (await served.agent(token)).hello('n02').refusal()).toContain('may not report for n02');
    expect(await served.client().runs.list.query()).toMatchObject([{ owner: 'agent:n01' }]);
    expect(await served.client(served.token('user', 'n01')).runs.list.query()).toEqual([]);
  });

  test('no viewer', async () => {
    const served = await startHub();
    const agent = (await served.agent(served.token('viewer'))).hello();

    expect(await agent.refusal()).toContain('viewer token may not report');
  });

  test.for(['user', 'agent'] as const)("no %s on somebody else's run, opened or not", async (role) => {
    const served = await startHub();
    await (await served.agent(served.token('user', 'ada'))).hello().open();
    const other = (await served.agent(served.token(role, 'n01'))).hello();
    for (const isLog of [true, false])
      await expect(other.open(metaOf(id), isLog)).rejects.toMatchObject(FORBIDDEN);
    other.send({ type: 'events', run: id, events: [STEP, finding(), ENDED], end: END });
    await other.open(metaOf('run002'));

    expect(await served.client().runs.get.query({ id })).toMatchObject({
      owner: 'ada',
      findings: [],
      endedAt: null,
    });
  });

  test.for(['user', 'agent'] as const)('no %s can have the hub coordinate a run of its own', async (role) => {
    const served = await startHub();
    const agent = (await served.agent(served.token(role, 'n01'))).hello();

    await expect(agent.open(metaOf(id), false)).rejects.toMatchObject(FORBIDDEN);
    expect(await served.client().runs.list.query()).toEqual([]);
  });

  test('an agent states no finding, end, note or order in a run that the hub coordinates, nor sends its log', async () => {
    const served = await startHub();
    const agent = await served.standingAgent('n01');
    const launching = served.client().bench.launch.mutate({ benchmark: 'latency' });
    await Promise.all([agent.answer('check'), agent.answer('launch'), launching]);
    const { meta } = await agent.next('launch');
    for (const event of [finding(), ENDED, { type: 'ending', by: 'stop' } as const, NOTE, ORDER]) {
      await agent.open(meta, false);
      await expect(agent.report([event], meta.id)).rejects.toThrow(`cannot state the event "${event.type}"`);
    }

    await expect(agent.open(meta, true)).rejects.toMatchObject(FORBIDDEN);
    await expect((await served.standingAgent('n02')).open(meta, false)).rejects.toMatchObject(FORBIDDEN);
    expect(await served.client().runs.get.query({ id: meta.id })).toMatchObject({
      findings: [],
      notes: [],
      orders: [{ host: 'n01' }],
      endedAt: null,
      endedBy: null,
    });
  });

  test('the sender of a log adds no note and no order', async () => {
    const served = await startHub();
    const agent = await served.standingAgent('n01');
    await agent.open();
    await agent.report([NOTE, ORDER, warning('own')]);
    const other = await served.standingAgent('n02');

    expect(await served.client().runs.get.query({ id })).toMatchObject({
      notes: [],
      orders: [],
      warnings: [{ text: 'own' }],
    });
    expect(other.received.map(({ type }) => type)).toEqual(['welcome', 'synced']);
  });
});

test("declaring a uid gets no key: only the run's sender gives one, to the host that the hub vouches for", async () => {
  const served = await startHub();
  const [peer, stranger] = [await served.standingAgent('n02'), await served.standingAgent('n03')];
  const watch = (await served.agent(served.token('user', 'ada'))).hello();
  const key = { addresses: ['127.0.0.1'], port: 1, secret: 'a'.repeat(64) };
  await watch.open();
  await watch.next('peers');
  stranger.send({ type: 'key', run: id, host: 'n02', key: { ...key, secret: 'b'.repeat(64) } });
  stranger.socket.send(JSON.stringify({ type: 'join', run: id, tag: 'guess', host: 'n02' }));

  expect(await watch.next('join')).toMatchObject({ host: 'n03', tag: 'guess' });
  watch.send({ type: 'key', run: id, host: 'n02', key });
  expect(await peer.next('key')).toMatchObject({ meta: { id }, key });
  await stranger.open(metaOf('run002'));
  expect(stranger.received.map(({ type }) => type)).not.toContain('key');
  await watch.report([STEP]);
  await expect.poll(() => served.hub.store.runs.read(id), PATIENCE).toBeDefined();
  expect(JSON.stringify(await served.client().runs.get.query({ id })) + served.log.join()).not.toContain(
    key.secret,
  );
});

test('a host that is shown as disconnected can be forgotten, and returns when its agent is heard', async () => {
  const served = await startHub();
  const agent = await served.standingAgent('n02');
  const { fleet } = served.client();
  const inventory = { cores: 2, memoryBytes: 1, kernel: '', mpiLibraries: [], providers: null, ports: [] };
  const tell = () => agent.send({ type: 'inventory', inventory });
  tell();
  await expect
    .poll(() => fleet.get.query(), PATIENCE)
    .toMatchObject({ hosts: [{ inventory: { cores: 2 } }] });
  await expect(fleet.forget.mutate({ name: 'n02' })).rejects.toThrow('still connected');

  served.hub.fleet.hosts.tick(13_000);
  expect(await fleet.get.query()).toMatchObject({ hosts: [{ connected: false }] });
  await fleet.forget.mutate({ name: 'n02' });
  expect(await fleet.get.query()).toMatchObject({ hosts: [] });
  tell();
  await expect.poll(() => fleet.get.query(), PATIENCE).toMatchObject({ hosts: [{ connected: true }] });
});
