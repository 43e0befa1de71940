/** Nothing is lost, and nothing false is said, when a part of the fleet fails. */
import type { BenchResult, Report, RunListing } from '@rankwatch/core';
import { expect } from 'vitest';
import { alone } from '../support/alone.ts';
import { nodes, type Cluster } from '../support/cluster.ts';
import { awaitRun, headlines, HUB, query, startAgent, startFleet, startHub } from '../support/fleet.ts';
import { example } from '../support/manual.ts';
import { openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const SIZES = [1, 2, 4, 8, 16, 32, 64, 128];

/** Starts a benchmark, and stops one rank after its first row, so that it cannot end before the test lets it. */
async function holdBenchmark(cluster: Cluster) {
  const bench = cluster.rankwatch(
    'head',
    'bench bcast --hosts n[1-3] --sizes 1:128 --iterations 40 --warmup 0 --stall-after 10m --json'.split(' '),
  );
  const { id } = await awaitRun(cluster, ({ benchmark }) => benchmark);
  const result = () => query<BenchResult>(cluster, 'bench.result', { id });
  const rank = await until('rank 2', () => cluster.processes(/rankwatch-bench.* --rank 2/)[0]);
  await until('a row', async () => (await result()).rows.length > 0);
  process.kill(rank, 'SIGSTOP');
  expect((await result()).outcome).toBeNull();
  return { bench, result, resume: () => process.kill(rank, 'SIGCONT') };
}

/** A slow link makes each size take a while, however fast the machine. */
const slowDown = (cluster: Cluster) =>
  cluster.asRoot(
    'head',
    'tc',
    'qdisc',
    'add',
    'dev',
    'to-n3',
    'root',
    'tbf',
    'rate',
    '200kbit',
    'burst',
    '2kb',
    'latency',
    '5s',
  );

function watchRing(cluster: Cluster, ...options: string[]) {
  const job = [openMpi.mpirun, '-host', 'n1,n2,n3', cluster.compile(openMpi, 'ring_when_told.c')];
  return cluster.rankwatch('head', ['watch', '--report', 'report.json', ...options, '--', ...job]);
}

test('a benchmark goes on while its hub is dead, and no result is lost or repeated', async ({ cluster }) => {
  await startFleet(cluster, nodes);
  slowDown(cluster);
  const { bench, result, resume } = await holdBenchmark(cluster);
  cluster.signal('head', 'hub', 'SIGKILL');
  resume();
  await until('the ranks to finish', () => cluster.processes(/rankwatch-bench/).length === 0);
  await startHub(cluster);

  expect(await bench.exited, bench.stderr).toBe(0);
  const stored = await result();
  expect(stored).toMatchObject({
    outcome: 'finished',
    findings: [],
    failures: [],
    rows: SIZES.map((sizeBytes) => ({ sizeBytes })),
  });
  expect(JSON.parse(bench.stdout)).toEqual(stored);
  expect(await cluster.json<RunListing[]>(['runs', 'list'])).toMatchObject([{ watchedRanks: 3 }]);
});

test('a job is diagnosed while its hub is dead, which then learns of it once', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(cluster, nodes);
  const watch = watchRing(cluster);
  await awaitRun(cluster, ({ watchedRanks }) => watchedRanks === 3);
  cluster.signal('head', 'hub', 'SIGKILL');
  cluster.write('hang', '');
  await watch.prints(/DEADLOCK, proven/);
  await startHub(cluster);

  const { id } = await awaitRun(cluster, ({ status, findingKind }) => status === 'running' && findingKind);
  await cluster.json(['runs', 'stop', id]);
  await watch.exited;
  const report = JSON.parse(cluster.read('report.json')) as Report;
  expect(headlines(report.findings)).toEqual(['open proven deadlock 0,1,2']);
  expect(await query(cluster, 'runs.report', { id })).toEqual(report);
});

test("an agent that is killed and restarted picks up a job's ranks", async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(cluster, nodes);
  const watch = watchRing(cluster, '--abort-on', 'any');
  await awaitRun(cluster, ({ watchedRanks }) => watchedRanks === 3);
  cluster.signal('n2', 'agent', 'SIGKILL');
  cluster.write('hang', '');
  const silent = await awaitRun(cluster, ({ findingKind }) => findingKind);
  expect(headlines(silent.findings)).toEqual(['open suspected host-silent 1']);
  await startAgent(cluster, 'n2');

  expect(await watch.exited).toBe(124);
  const { findings } = await awaitRun(cluster, ({ endedAt }) => endedAt);
  expect(headlines(findings)).toEqual(['open proven deadlock 0,1,2', 'withdrawn suspected host-silent 1']);
  example('host-silent').expectNotice(watch.stderr);
});

test("and a benchmark's", async ({ cluster }) => {
  await startFleet(cluster, nodes);
  slowDown(cluster);
  const { bench, resume } = await holdBenchmark(cluster);
  cluster.signal('n1', 'agent', 'SIGKILL');
  resume();
  await startAgent(cluster, 'n1');

  expect(await bench.exited, bench.stderr).toBe(0);
  expect(JSON.parse(bench.stdout)).toMatchObject({
    outcome: 'finished',
    rows: SIZES.map((sizeBytes) => ({ sizeBytes })),
  });
  expect(cluster.leftFolders()).toEqual([]);
});

test('a benchmark that is stopped ends, though one of its agents never returns', async ({ cluster }) => {
  await startFleet(cluster, nodes);
  slowDown(cluster);
  const { bench } = await holdBenchmark(cluster);
  cluster.signal('n3', 'agent', 'SIGKILL');
  const { id } = await awaitRun(cluster, ({ findingKind }) => findingKind === 'host-silent');
  await cluster.json(['runs', 'stop', id]);
  expect(await bench.exited).toBe(1);

  await startAgent(cluster, 'n3');
  await until('its ranks to be ended', () => cluster.processes(/rankwatch-bench/).length === 0);
});

test('a host that is cut off is silent and no proof, until it returns', alone, async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(cluster, nodes);
  const watch = watchRing(cluster, '--stall-after', '1s', '--abort-on', 'proven');
  await awaitRun(cluster, ({ watchedRanks }) => watchedRanks === 3);
  await watch.prints(/^running/m);
  cluster.setCutOff('n3', true);
  const cutAt = Date.now();
  // A neighbour's retransmits may say more, and then lead the verdict.
  const silent = await awaitRun(cluster, ({ findings }) =>
    findings.some(({ kind }) => kind === 'host-silent'),
  );
  const silence = silent.findings.find(({ kind }) => kind === 'host-silent')!;
  expect(silence).toMatchObject({ culprits: [2], summary: expect.stringContaining('n3') });
  expect(silence.openedAt - cutAt).toBeLessThan(5000);
  expect(silent.hosts).toContainEqual({ name: 'n3', silent: true });

  cluster.setCutOff('n3', false);
  await awaitRun(cluster, ({ verdict }) => verdict.tone === 'healthy');
  cluster.write('stop', '');
  expect(await watch.exited).toBe(0);
  const { findings, watchedRanks } = JSON.parse(cluster.read('report.json')) as Report;
  expect(watchedRanks).toBe(3);
  expect(findings.filter(({ status, certainty }) => status === 'open' || certainty === 'proven')).toEqual([]);
});

test('a full disk gives a clear error, loses nothing, and leaves a store that opens', async ({ cluster }) => {
  const folder = `${cluster.home}/.local/state/rankwatch`;
  await cluster.run('head', ['mkdir', '-p', folder]);
  cluster.asRoot('head', 'mount', '-t', 'tmpfs', '-o', 'size=4m,uid=4242,mode=700', 'small', folder);
  const hub = await startHub(cluster);
  const fill = () =>
    cluster.asRoot('head', 'sh', '-c', 'cat /dev/zero >> "$0/filler" 2>/dev/null; true', folder);
  const curl = (route: string) => cluster.run('head', ['curl', '--silent', `${HUB}${route}`]);
  await cluster.json(['token', 'create', 'n1', '--role', 'agent', '--file', 'n1.token']);
  const agent = cluster.rankwatch('n1', ['agent', '--hub', HUB, '--token-file', 'n1.token']);
  await agent.prints(/is connected/);
  fill();

  const watch = cluster.rankwatch('head', ['watch', '--', 'sh', '-c', 'exit 3']);
  expect(await watch.exited).toBe(3);
  await hub.prints(/the disk of \S+ is full.*cannot store runs/);
  expect(await curl('/healthz')).toContain('store-failing');
  const refused = cluster.rankwatch('head', ['bench', 'barrier', '--hosts', 'n1']);
  expect(await refused.exited).toBe(1);
  expect(refused.stderr).toMatch(/is full.*free some space/);

  cluster.asRoot('head', 'rm', `${folder}/filler`);
  await hub.prints(/runs are stored again/);
  cluster.signal('head', 'hub', 'SIGTERM');
  await hub.exited;
  fill();
  expect(await cluster.json<RunListing[]>(['runs', 'list'])).toMatchObject([
    { status: 'failed', exitCode: 3 },
  ]);
});
