import { completeSpec, encodeMessage, limits, PROTOCOL_VERSION, type AgentMessage } from '@rankwatch/core';
import { describe, expect, test } from 'vitest';
import { computing, finding, metaOf, RUN, warning, WORLD } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';

const hello = (protocol = PROTOCOL_VERSION): Uint8Array =>
  encodeMessage({ type: 'hello', protocol, host: 'n02', version: '1.0.0' });
const OPEN: AgentMessage = { type: 'open', meta: metaOf('run002'), diagnosedBy: 'hub' };

describe('bad frames', () => {
  test.for([
    { what: 'bytes that are not JSON', frames: [Buffer.of(0xc1)], says: 'not JSON' },
    { what: 'an empty frame', frames: [Buffer.of()], says: 'not JSON' },
    { what: 'a frame cut short', frames: [hello().subarray(0, 9)], says: 'not JSON' },
    { what: 'a run before hello', frames: [encodeMessage(OPEN)], says: 'must be hello' },
    { what: 'a second hello', frames: [hello(), hello()], says: 'hello twice' },
    { what: 'a newer protocol', frames: [hello(PROTOCOL_VERSION + 1)], says: 'upgrade the hub' },
    { what: 'an older protocol', frames: [hello(0)], says: 'upgrade the agent' },
    {
      what: 'a run id that is a path',
      frames: [hello(), encodeMessage({ ...OPEN, meta: { ...OPEN.meta, id: '../run002' } })],
      says: 'malformed at meta.id',
    },
    {
      what: "facts for another connection's run",
      frames: [hello(), encodeMessage({ type: 'facts', run: RUN, seq: 1, facts: [warning('stray')] })],
      says: 'was not opened on this connection',
    },
  ])('$what: the connection ends with the reason, and no other does', async ({ frames, says }) => {
    const served = await startHub();
    const good = (await served.agent()).hello();
    await good.open();
    const bad = await served.agent();
    for (const frame of [...frames, encodeMessage(OPEN)]) bad.socket.send(frame);

    expect(await bad.refusal()).toContain(says);
    expect(served.log).toEqual([expect.stringContaining(says)]);
    expect(await good.report(1, [WORLD])).toBe(1);
    expect(await served.client().runs.list.query()).toMatchObject([{ id: RUN }]);
    expect((await served.hub.runs.find(RUN))?.warnings).toEqual([]);
  });

  test('a frame over the limit ends its connection', async () => {
    const served = await startHub();
    const agent = await served.agent();
    agent.socket.send(Buffer.alloc(limits.frameBytes + 1));

    expect(await agent.closed).toBe(1009);
    expect(await (await served.agent()).hello().open()).toBe(0);
  });

  test.for([
    { rank: 2, says: 'rank 2 is outside a world of 2' },
    { rank: 0, says: 'rank 0 does not run on n02' },
  ])('a sample is refused where $says', async ({ rank, says }) => {
    const served = await startHub();
    const first = (await served.agent()).hello('n01');
    await first.open();
    await first.report(1, [WORLD]);
    first.sample([computing(0)]);
    await expect
      .poll(async () => (await served.hub.runs.find(RUN))?.ranks.state(0), PATIENCE)
      .toBe('computing');
    const second = (await served.agent()).hello('n02');
    await second.open();
    second.sample([{ ...computing(rank), state: 'died' }]);

    expect(await second.refusal()).toBe(says);
    expect((await served.hub.runs.find(RUN))?.ranks.state(0)).toBe('computing');
  });
});

describe('who may report', () => {
  test("an agent's token, for its own host only", async () => {
    const served = await startHub();
    const token = served.token('agent', 'n01');

    expect(await (await served.agent(token)).hello('n01').open()).toBe(0);
    expect(await (await served.agent(token)).hello('n02').refusal()).toContain('may not report for n02');
  });

  test("an agent's token, not for other hosts of its own run", async () => {
    const served = await startHub();
    const agent = (await served.agent(served.token('agent', 'n01'))).hello('n01');
    await agent.open();
    const samples = { world: 0, clockMs: 0, answered: 0, summaries: [], details: [] };
    agent.send({ type: 'samples', run: RUN, samples, of: { host: 'n02', silent: false } });

    expect(await agent.refusal()).toBe('n01 may not report for n02');
  });

  test('a standing agent, not on a benchmark that the hub is only shown', async () => {
    const served = await startHub();
    const bench = (await served.agent(served.token('user', 'ada'))).hello('n01');
    await bench.open();
    await bench.report(1, [{ type: 'bench', spec: completeSpec({ benchmark: 'latency' }), hosts: ['n01'] }]);
    const standing = (await served.agent(served.token('agent', 'n01'))).hello('n01');
    standing.send({ type: 'offer' });
    standing.send({ ...OPEN, meta: metaOf(RUN) });

    expect(await standing.refusal()).toContain('belongs to somebody else');
    expect(standing.received.map(({ type }) => type)).toEqual(['briefed', 'refused']);
  });

  test('no viewer', async () => {
    const served = await startHub();
    const agent = (await served.agent(served.token('viewer'))).hello();

    expect(await agent.refusal()).toContain('viewer token may not report');
  });

  test("nobody on somebody else's run", async () => {
    const served = await startHub();
    await (await served.agent(served.token('user', 'ada'))).hello().open();
    const other = (await served.agent(served.token('user', 'bob'))).hello();
    other.send({ ...OPEN, meta: metaOf(RUN) });

    expect(await other.refusal()).toContain('belongs to somebody else');
  });

  test('a finding is not taken from an agent whose run the hub diagnoses', async () => {
    const served = await startHub();
    const agent = (await served.agent()).hello();
    await agent.open(metaOf(RUN), 'hub');

    expect(await agent.report(1, [WORLD, finding()])).toBe(2);
    expect((await served.hub.runs.find(RUN))?.findings).toEqual([]);
  });
});
