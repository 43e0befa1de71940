/** A standing fleet at work, and what it refuses. */
import type { BenchResult, FleetHost, Report } from '@rankwatch/core';
import { expect } from 'vitest';
import { nodes } from '../support/cluster.ts';
import { awaitRun, headlines, HUB, query, startAgent, startFleet, watchOn } from '../support/fleet.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const LONG = '--sizes 8 --iterations 10000000 --warmup 0'.split(' ');

test.for([openMpi, mpich])(
  'standing agents watch a job of $name, also one whose clock is an hour off',
  async (mpi, { cluster, skip }) => {
    requireTools(skip, ...mpi.tools, 'faketime');
    await startFleet(cluster, ['n1', 'n3']);
    await startAgent(cluster, 'n2', [], ['faketime', '-f', '+1h']);
    cluster.write('hang', '');
    const job = [mpi.mpirun, '-host', 'n1,n2,n3', '-np', '3', cluster.compile(mpi, 'ring_when_told.c')];
    const { status, report } = await watchOn(cluster, [
      '--abort-on',
      'any',
      '--stall-after',
      '10m',
      '--',
      ...job,
    ]);

    expect(status).toBe(124);
    expect(headlines(report.findings)).toEqual(['open proven deadlock 0,1,2']);
    const run = await awaitRun(cluster, ({ endedAt }) => endedAt);
    expect(run).toMatchObject({ status: 'aborted', watchedRanks: 3, findings: report.findings });
    expect(run.groups[0]!.longestQuietMs).toBeLessThan(600_000);
    await until('the segments to go', () => cluster.leftFolders().length === 0);

    const { run: id } = await cluster.json<BenchResult>(
      'bench barrier --hosts n1,n2 --iterations 3 --warmup 0'.split(' '),
    );
    const bench = await awaitRun(cluster, (each) => each.id === id);
    expect(bench.findings).toEqual([]);
    expect(bench.endedAt! - bench.startedAt).toBeLessThan(600_000);
  },
);

test('a command runs on chosen agents, and only on those that allow it', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(cluster, ['n1', 'n2'], ['--allow-commands']);
  await startAgent(cluster, 'n3');
  const job = ['--', openMpi.mpirun, '-host', '{hosts}', cluster.compile(openMpi, 'ring_when_told.c')];
  const refused = cluster.rankwatch('head', ['launch', '--hosts', 'n[1-3]', ...job]);
  expect(await refused.exited).toBe(1);
  expect(refused.stderr).toContain(
    'the agent on n3 runs only the built-in benchmarks; start it with --allow-commands',
  );

  const launch = cluster.rankwatch('head', ['launch', '--hosts', 'n2,n1', '--json', ...job]);
  await launch.prints(/^running/m);
  cluster.signal('n2', 'agent', 'SIGKILL');
  await startAgent(cluster, 'n2', ['--allow-commands']);
  cluster.write('hang', '');
  const { id } = await awaitRun(cluster, ({ findingKind }) => findingKind === 'deadlock');
  await cluster.json(['runs', 'stop', id]);
  await launch.exited;
  const report = JSON.parse(launch.stdout) as Report;
  expect(report).toMatchObject({ outcome: 'aborted', endedBy: 'stop', watchedRanks: 2 });
  expect(headlines(report.findings)).toEqual(['open proven deadlock 0,1']);
  await until(
    'the hosts to be empty',
    () => cluster.processes(/^\S*ring_when_told/).length + cluster.leftFolders().length === 0,
  );

  const failing = cluster.rankwatch('head', [
    'launch',
    '--',
    'sh',
    '-c',
    'echo "[$RANKWATCH_TOKEN]" >&2; exit 7',
  ]);
  expect(await failing.exited).toBe(7);
  expect(failing.stdout).toBe('[]\n');
});

test('two benchmarks share a host only when asked to', async ({ cluster }) => {
  await startFleet(cluster, nodes);
  const first = cluster.rankwatch('head', ['bench', 'barrier', '--hosts', 'n1,n2', ...LONG]);
  const { id } = await awaitRun(cluster, ({ watchedRanks }) => watchedRanks === 2);
  const quick = 'bench barrier --iterations 2 --warmup 0'.split(' ');
  // Through the hub, and from a shell on the host, which knows of no hub.
  for (const second of [
    cluster.rankwatch('head', [...quick, '--hosts', 'n2,n3']),
    cluster.rankwatch('n2', quick),
  ]) {
    expect(await second.exited).toBe(1);
    expect(second.stderr).toContain(`running the benchmark ${id}`);
  }
  expect(await cluster.json([...quick, '--hosts', 'n2,n3', '--share-hosts'])).toMatchObject({
    outcome: 'finished',
  });
  await cluster.json(['runs', 'stop', id]);
  expect(await first.exited).toBe(1);
});

test('a launch that fails on one host leaves no rank on the others', async ({ cluster }) => {
  await startFleet(cluster, nodes);
  const bench = ['bench', 'barrier', '--hosts', 'n[1-3]', ...LONG];
  for (const node of ['n1', 'n2'])
    cluster.asRoot(
      node,
      'sh',
      '-c',
      `ip link add ib0 type veth; ip addr add 10.99.0.${node[1]}/24 dev ib0; ip link set ib0 up`,
    );
  const unable = cluster.rankwatch('head', [...bench, '--device', 'ib0']);
  expect(await unable.exited).toBe(2);
  expect(unable.stderr).toContain('n3 cannot run this');
  expect(await cluster.json(['runs', 'list'])).toEqual([]);

  // n3 passes its check, and then has no room for its ranks' files.
  cluster.asRoot('n3', 'sh', '-c', 'mount -o remount,nr_inodes=5 /dev/shm');
  const failing = cluster.rankwatch('head', bench);
  expect(await failing.exited).toBe(1);
  expect(failing.stderr).toMatch(/n3 could not start its ranks: ENOSPC/);
  expect(cluster.processes(/rankwatch-bench/)).toEqual([]);
});

test('the fleet tells what each host has, what differs, and who has gone', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  cluster.asRoot('n2', 'ip', 'link', 'set', 'eth0', 'mtu', '1400');
  const { agents } = await startFleet(cluster, nodes);
  const look = async () => (await query<{ hosts: FleetHost[] }>(cluster, 'fleet.get')).hosts;
  const hosts = await until(
    'the inventories',
    async () => (await look()).every((host) => host.inventory) && look(),
  );
  expect(hosts).toMatchObject([
    {
      name: 'n1',
      connected: true,
      differences: [],
      inventory: { mpiLibraries: expect.arrayContaining([expect.stringMatching(/^Open MPI \d/)]) },
    },
    {
      name: 'n2',
      differences: [{ trait: 'port eth0', value: 'up, 10 Gb/s, MTU 1400', usual: 'up, 10 Gb/s, MTU 1500' }],
    },
    {
      name: 'n3',
      inventory: {
        providers: expect.arrayContaining([expect.stringMatching(/^tcp/)]),
        ports: [{ errors: { rx_errors: 0 } }],
      },
    },
  ]);

  await cluster.json(['token', 'revoke', 'n3']);
  expect(await agents[2]!.exited).toBe(1);
  expect(agents[2]!.stderr).toContain('does not accept the token');
  expect(await look()).toMatchObject([{}, {}, { name: 'n3', connected: false }]);
  const doctor = cluster.rankwatch('n3', ['doctor', '--hub', HUB, '--token-file', 'n3.token']);
  expect(await doctor.exited).toBe(1);
  expect(doctor.stdout).toMatch(
    /^ok +probe .*^PROBLEM +hub +\S+ does not accept the token\n +Fix: .*token create n3 --role agent/ms,
  );
});
