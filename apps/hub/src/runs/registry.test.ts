import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { limits, stateAt, type RunEvent } from '@rankwatch/core';
import { expect, test, vi } from 'vitest';
import {
  computing,
  ENDED,
  finding,
  metaOf,
  RUN,
  samples,
  step,
  STEP,
  temporaryFolder,
  warning,
} from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';
import { databaseIn } from '../testing/stores.ts';

const id = RUN;
const RANKS = samples([computing(0), computing(1)]);
const HOST: RunEvent = { type: 'host', host: 'n01', clockMs: 0, silent: false, machine: null };

async function hubWith(events: RunEvent[], isLog = true) {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  await agent.open(metaOf(id), isLog);
  await agent.report(events);
  return { served, agent };
}

test('a restarted hub has its tokens, runs and findings, and shows a run as lost until its sender is back', async () => {
  const { served: first } = await hubWith([STEP, finding()]);
  const token = first.token();
  await first.client(token).runs.list.query();
  await first.stop();

  const second = await startHub(first.folder);
  const { runs } = second.client(token);
  expect(await runs.list.query()).toMatchObject([{ id, status: 'lost', findingKind: 'deadlock' }]);

  const returned = (await second.agent(token)).hello();
  expect(await returned.open()).toBe(2);
  await returned.report([RANKS], id, 3);
  expect(await runs.list.query()).toMatchObject([{ id, status: 'running' }]);
  await returned.report([ENDED]);
  expect(await runs.report.query({ id })).toMatchObject({
    outcome: 'finished',
    warnings: [],
    findings: [{ kind: 'deadlock', culprits: [0, 1] }],
  });
});

test('events that are sent again change nothing', async () => {
  const events = [STEP, RANKS, finding({ status: 'withdrawn' }), warning('once')];
  const { served, agent } = await hubWith(events);
  await agent.report(events);

  expect(await served.client().runs.report.query({ id })).toMatchObject({
    steps: [{ watchedRanks: 2 }],
    findings: [{ status: 'withdrawn' }],
    warnings: [{ text: 'once' }],
  });
});

test("an old connection that closes late does not take its successor's place", async () => {
  const { served, agent: old } = await hubWith([]);
  const successor = (await served.agent()).hello();
  await successor.open();
  old.socket.close();
  await expect.poll(() => served.hub.fleet.agents(), PATIENCE).toHaveLength(1);
  await served.client().runs.stop.mutate({ id });

  expect(await successor.next('stop')).toMatchObject({ run: id });
});

test('the ranks of a silent host are unknown, not dead, until it reports again', async () => {
  const { served, agent } = await hubWith([HOST, STEP, samples([computing(0)])], false);
  const other = (await served.agent()).hello('n02');
  const rank = async () => (await served.client().runs.ranks.query({ id, ranks: [0] }))[0]?.state;
  expect(await rank()).toBe('running');

  await other.open(metaOf(id), false);
  served.hub.runs.tick(2000);
  await other.report([HOST, STEP, samples([computing(1)])]);
  served.hub.runs.tick(1500);
  expect(await rank()).toBe('unknown');
  await agent.report([HOST]);
  expect(await rank()).toBe('running');
});

test.for([true, false])(
  'a lost run shows its last known state, and is never healthy (log: %s)',
  async (isLog) => {
    const waiting = { ...computing(1), state: 'waiting', call: 'MPI_Recv' } as const;
    const { served } = await hubWith([HOST, STEP, samples([computing(0), waiting])], isLog);
    expect((await served.client().runs.get.query({ id })).verdict.tone).toBe('healthy');
    served.hub.runs.tick(4000);
    const lost = await served.client().runs.get.query({ id });
    await served.stop();

    for (const view of [lost, await (await startHub(served.folder)).client().runs.get.query({ id })]) {
      expect(view.status).toBe('lost');
      expect(view.verdict.tone).not.toBe('healthy');
      expect([stateAt(view.states, 0), stateAt(view.states, 1)]).toEqual(['computing', 'waiting']);
    }
  },
);

test('a batch is confirmed only once the store has it', async () => {
  const { served, agent } = await hubWith([STEP]);
  const write = vi.spyOn(served.hub.store.runs, 'write').mockRejectedValue(new Error('disk full'));
  const confirmation = agent.report([ENDED]);
  await expect.poll(() => write.mock.calls.length, PATIENCE).toBeGreaterThan(1);

  expect(agent.received.findLast(({ type }) => type === 'stored')).toMatchObject({ seq: 1 });
  expect((await fetch(`${served.url}/healthz`)).status).toBe(503);
  write.mockRestore();
  expect(await confirmation).toBe(2);
  expect(await served.hub.store.runs.listing(id)).toMatchObject({ status: 'finished' });
});

test('a log is appended to, and written whole once replaced events outweigh it, and at its end', async () => {
  const { served, agent } = await hubWith([STEP]);
  const chunks = databaseIn(served.folder).selectFrom('runChunks').selectAll();
  const before = (await served.hub.store.runs.read(id))!;
  await agent.report([warning('appended')]);
  const after = (await served.hub.store.runs.read(id))!;
  expect(after.subarray(0, before.length)).toEqual(before);
  expect(gunzipSync(after.subarray(before.length)).toString()).toMatch(/^.*appended.*\n.*checkpoint.*\n$/);

  const text = 'x'.repeat(limits.outputLength);
  for (let end = 1; end <= 40; end++) await agent.report([{ type: 'output', output: { end, text } }]);
  expect((await chunks.execute()).length).toBeLessThan(12);
  await agent.report([ENDED]);
  expect(await chunks.execute()).toHaveLength(1);
  await served.stop();
  const restarted = await startHub(served.folder);
  expect(await restarted.hub.runs.find(id)).toMatchObject({
    output: { end: 40 },
    warnings: [{ text: 'appended' }],
  });
});

test("one changed byte in a running run's log sets that run aside by name, and the hub starts", async () => {
  const { served, agent } = await hubWith([STEP, finding()]);
  await agent.open(metaOf('run002'));
  await agent.report([STEP], 'run002');
  const content = (await served.hub.store.runs.read(id))!;
  await served.stop();
  content[content.length >> 1] ^= 0x10;
  const database = databaseIn(served.folder);
  await database.deleteFrom('runChunks').where('run', '=', id).execute();
  await database.insertInto('runChunks').values({ run: id, position: 0, content }).execute();

  const restarted = await startHub(served.folder);
  expect(restarted.log).toEqual([expect.stringContaining(`run ${id} is damaged`)]);
  expect(readdirSync(path.join(served.folder, 'damaged'))).toEqual([`${id}.rankwatch`]);
  expect(await restarted.client().runs.list.query()).toMatchObject([{ id: 'run002' }]);
});

async function rowsIn(folder: string) {
  const database = databaseIn(folder);
  return {
    steps: await database.selectFrom('steps').selectAll().execute(),
    findings: await database.selectFrom('findings').selectAll().execute(),
    hosts: await database.selectFrom('blamedHosts').selectAll().execute(),
  };
}

test('steps, findings and blamed hosts are rows', async () => {
  const ranks = [samples([computing(0)]), samples([computing(1)], 'n02')];
  const { served, agent } = await hubWith([STEP, ...ranks, finding({ culprits: [[1, 1, 1]] })]);
  await agent.report([step({ outcome: 'failed' }), step({ id: '1', size: 4 })]);

  expect(await rowsIn(served.folder)).toMatchObject({
    steps: [
      { run: id, id: '0', watchedRanks: 2, outcome: 'failed' },
      { run: id, id: '1', worldSize: 4, outcome: null },
    ],
    findings: [{ run: id, step: '0', kind: 'deadlock', status: 'open', culprits: '1' }],
    hosts: [{ run: id, finding: 1, host: 'n02' }],
  });
});

test('a finding that comes before its ranks blames their hosts once they have come', async () => {
  const { served, agent } = await hubWith([STEP, finding()]);
  await agent.report([RANKS]);

  expect((await rowsIn(served.folder)).hosts).toMatchObject([{ host: 'n01' }]);
});

test("the first release's runs get their rows too, and keep their logs", async () => {
  const folder = temporaryFolder();
  const released = path.join(
    import.meta.dirname,
    '../../../../e2e/compat/releases/0.1.0/data/rankwatch.db.gz',
  );
  writeFileSync(path.join(folder, 'rankwatch.db'), gunzipSync(readFileSync(released)), { mode: 0o600 });
  const { hub } = await startHub(folder);
  const ids = await hub.store.runs.idsWithoutRows();
  const log = await hub.store.runs.read(ids[0]);
  for (const each of ids.slice(1)) await hub.runs.fillRows(each);
  hub.keepSchedules();
  await expect.poll(() => hub.store.runs.idsWithoutRows(), PATIENCE).toEqual([]);

  const listings = await hub.store.runs.list({ owner: null, limit: 1000 });
  const { steps, findings, hosts } = await rowsIn(folder);
  const runsOf = (rows: { run: string }[]) => new Set(rows.map(({ run }) => run));
  const stuck = listings.filter(({ findingKind }) => findingKind !== null);
  expect(stuck.length).toBeGreaterThan(0);
  expect(runsOf(steps).size).toBe(listings.filter(({ worldSize }) => worldSize > 0).length);
  for (const { id: run, findingKind: kind } of stuck)
    expect(findings).toContainEqual(expect.objectContaining({ run, kind }));
  expect(hosts.length).toBeGreaterThan(0);
  expect(await hub.store.runs.read(ids[0])).toEqual(log);
});
