/** Each verdict of narrowing, for both engines, against faults that are really there. */
import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { splitCommand } from '@rankwatch/core';
import type { Narrowing, SweepResult } from '@rankwatch/core/sweeps';
import { describe, expect } from 'vitest';
import { nodes, type Cluster } from '../support/cluster.ts';
import { compileShim } from '../support/faulty-shim.ts';
import { query, startFleet } from '../support/fleet.ts';
import { openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test as base } from './fixture.ts';

let fleet: Promise<unknown> | undefined;

/** For the tests whose fault is not in the network. Their sweeps take turns on it. */
const test = base.extend<{ sharedFleet: Cluster }>({
  sharedFleet: async ({ sharedCluster }, use) => {
    await (fleet ??= startFleet(sharedCluster, nodes, ['--allow-commands']));
    await use(sharedCluster);
  },
});

const BRIEF = { iterations: 2, warmup: 0, pin: false, shareHosts: true, stallAfter: '1s' };
/** A narrowing is up to 20 launches in a row. */
const MANY_TRIALS = { timeout: 300_000 };
const LARGE = 'meta length gt 1200';

async function narrowingOf(cluster: Cluster, sweep: object): Promise<Narrowing> {
  const name = randomUUID();
  const file = cluster.write(`${name}.json`, JSON.stringify({ name, ...BRIEF, ...sweep }));
  const command = cluster.rankwatch('head', ['sweep', 'run', file, '--json']);
  if ((await command.exited) === 2) throw new Error(command.stderr);
  return (JSON.parse(command.stdout) as SweepResult).cells[0]!.narrowing!;
}

const textsOf = ({ steps }: Narrowing) => Object.fromEntries(steps.map(({ about, text }) => [about, text]));
const EVERY_TIME = expect.stringMatching(/^It fails every time: in (\d+) of \1 trials\.$/);

/** Runs the printed command as it stands. A hang is ended with the cluster. */
function reproduce(cluster: Cluster, { command }: Narrowing, finding: RegExp): Promise<unknown> {
  return cluster.rankwatch('head', splitCommand(command).slice(1)).prints(finding);
}

const shimIn = (cluster: Cluster) => ({
  LD_PRELOAD: compileShim(dirname(cluster.write(`${randomUUID()}/empty`, '')), 'lossy_shim.c'),
});

/** Later connections find the set full, and lose nothing. */
function dropOnFirstConnections(cluster: Cluster, node: string, count: number): () => void {
  const ports = `{ type inet_service . inet_service; size ${count}; flags dynamic; }`;
  cluster.asRoot(node, 'nft', `add table ip fault; add set ip fault first ${ports}`);
  return cluster.dropFromNodes(node, `${LARGE} add @first { tcp sport . tcp dport }`);
}

describe('on MPI', MANY_TRIALS, () => {
  test('a network that drops large packets is blamed, whether it stops MPI’s launcher or its ranks', async ({
    cluster,
    skip,
  }) => {
    requireTools(skip, 'nft', ...openMpi.tools);
    await startFleet(cluster, ['n1', 'n2'], ['--allow-commands']);
    const latency = { benchmark: 'latency', engine: 'mpi', hosts: 'n1,n2', sizes: '1126,1128' };
    const lift = cluster.dropFromNodes('n2', LARGE);
    const unstarted = await narrowingOf(cluster, latency);
    expect(unstarted).toMatchObject({ recurrence: null, size: null, layer: 'network', trials: 1 });
    expect(textsOf(unstarted)).toEqual({
      recurrence: 'Not all of its ranks started, so no size, host or number of ranks was tested.',
      'cross-check':
        'MPI did not run to its end. The core’s packets went unanswered, with no MPI, which points at the network.',
    });
    lift();

    // The launcher now gets through, by ssh and on ports of its own.
    const launcher = '{ 22, 900-999, 2000-2099 }';
    cluster.dropFromNodes('n2', `tcp sport != ${launcher} tcp dport != ${launcher} ${LARGE}`);
    const found = await narrowingOf(cluster, {
      ...latency,
      env: { ...shimIn(cluster), OMPI_MCA_oob_tcp_dynamic_ipv4_ports: '2000-2099' },
    });
    // The headers of IP and TCP have 52 bytes, and Open MPI's 22.
    expect(found).toMatchObject({ size: { passes: 1126, fails: 1127 }, layer: 'network', cures: [] });
    expect(textsOf(found)).toEqual({
      recurrence: EVERY_TIME,
      size: '1,126 bytes passes, and 1,127 hangs.',
      'cross-check': expect.stringMatching(
        /^The core fails at [\d,]+ bytes over tcp on eth0, with no MPI, and MPI’s own packets went unanswered, which points at the network\.$/,
      ),
    });
    await reproduce(cluster, found, /the network loses it/);
  });

  test('a library that loses messages is blamed, with its size, host, ranks and cure', async ({
    sharedFleet: cluster,
    skip,
  }) => {
    requireTools(skip, ...openMpi.tools);
    const found = await narrowingOf(cluster, {
      benchmark: 'alltoall',
      engine: 'mpi',
      hosts: 'n[1-3]',
      np: 6,
      sizes: '1000,1002',
      env: { ...shimIn(cluster), LOSES_ON: 'n3', LOSES_ABOVE: 1000, LOSES_FROM_RANKS: 3 },
    });
    expect(textsOf(found)).toEqual({
      recurrence: EVERY_TIME,
      size: '1,000 bytes passes, and 1,001 hangs.',
      hosts: 'n3 is at fault: it fails with n1 and with n2, which pass together.',
      ranks: 'It fails on 3 ranks, and passes on 2.',
      'cross-check':
        'The core passes at 1,001 to 65,536 bytes over tcp on eth0, which points at the library.',
      setting:
        'It passes with env.OMPI_MCA_mpi_preconnect_all=1. It still fails with env.OMPI_MCA_mpi_add_procs_cutoff=1000000.',
    });
    expect(found).toMatchObject({
      size: { passes: 1000, fails: 1001 },
      hosts: ['n3'],
      ranks: 3,
      layer: 'library',
      cures: ['env.OMPI_MCA_mpi_preconnect_all=1'],
    });
    await reproduce(cluster, found, /transport-stall/i);
  });

  test('a library that loses messages in every other job fails only at times', async ({
    sharedFleet: cluster,
    skip,
  }) => {
    requireTools(skip, ...openMpi.tools);
    const found = await narrowingOf(cluster, {
      benchmark: 'alltoall',
      engine: 'mpi',
      hosts: 'n1,n2',
      sizes: 1,
      env: { ...shimIn(cluster), LOSES_ON: 'n2', LOSES_BY_TURNS: `${cluster.home}/turns` },
      narrow: { trials: 2 },
    });
    expect(found).toMatchObject({ recurrence: { failures: 2, trials: 3 }, isOutOfBudget: true, layer: null });
    expect(textsOf(found)['recurrence']).toMatch(/^It fails only at times: in 2 of 3 trials\./);
  });
});

describe('on the core', MANY_TRIALS, () => {
  test('one lossy connection is too rare to narrow down, and a lossy host is found with its size', async ({
    cluster,
    skip,
  }) => {
    requireTools(skip, 'nft');
    await startFleet(cluster, ['n1', 'n2', 'n3']);
    dropOnFirstConnections(cluster, 'n2', 1);
    const once = await narrowingOf(cluster, { benchmark: 'latency', hosts: 'n1,n2', sizes: 1300 });
    expect(textsOf(once)).toEqual({
      recurrence: 'It did not happen again in 12 trials, which is too rare to narrow down.',
    });

    cluster.dropFromNodes('n3', LARGE);
    const found = await narrowingOf(cluster, {
      benchmark: 'alltoall',
      hosts: 'n[1-3]',
      np: 3,
      sizes: '1131,1133',
    });
    expect(textsOf(found)).toEqual({
      recurrence: EVERY_TIME,
      size: '1,132 bytes passes, and 1,133 hangs.',
      hosts: 'n3 is at fault: it fails with n1 and with n2, which pass together.',
      'cross-check': 'The core’s packets went unanswered, with no MPI, which points at the network.',
    });
    expect(found).toMatchObject({ hosts: ['n3'], layer: 'network' });
    const { failingRun, passingRun } = found.steps.find(({ about }) => about === 'size')!;
    expect(await query(cluster, 'runs.get', { id: failingRun })).toMatchObject({
      findings: [{ layer: 'network' }],
    });
    expect(await query(cluster, 'runs.get', { id: passingRun })).toMatchObject({ status: 'finished' });
    await reproduce(cluster, found, /the network loses it/);
  });

  test('two lossy connections fail only at times, and a host that drops its own packets needs 3 ranks', async ({
    cluster,
    skip,
  }) => {
    requireTools(skip, 'nft');
    await startFleet(cluster, ['n1', 'n2']);
    const across = { hosts: 'n1,n2', transport: 'tcp' };
    const lift = dropOnFirstConnections(cluster, 'n2', 2);
    const atTimes = await narrowingOf(cluster, {
      ...across,
      benchmark: 'latency',
      sizes: 1300,
      narrow: { trials: 2 },
    });
    expect(atTimes.recurrence).toEqual({ failures: 2, trials: 3 });
    expect(textsOf(atTimes)['recurrence']).toMatch(/^It fails only at times: in 2 of 3 trials\./);
    lift();

    // It strikes only once n1 has a second rank.
    cluster.drop('n1', 'iif lo ip daddr 10.88.0.1');
    const found = await narrowingOf(cluster, { ...across, benchmark: 'barrier', np: 4 });
    expect(found.ranks).toBe(3);
    expect(textsOf(found)).toMatchObject({
      recurrence: EVERY_TIME,
      ranks: 'It fails on 3 ranks, and passes on 2.',
    });
  });

  test('a race in its connections is cured by connecting up front, and the network is not blamed', async ({
    sharedFleet: cluster,
  }) => {
    const found = await narrowingOf(cluster, {
      benchmark: 'alltoall',
      hosts: 'n1,n2',
      np: 4,
      transport: 'tcp',
      sizes: 1,
      drill: 'address-race',
    });
    expect(found).toMatchObject({ ranks: 2, cures: ['preconnect=true'], layer: null });
    await reproduce(cluster, found, /address-invalid/i);
  });
});

test('a sweep whose job is pending says that it waits for Slurm', async ({ slurm }) => {
  slurm.asRoot('head', 'scontrol', 'update', 'PartitionName=main', 'State=DOWN');
  const sweep = { name: 'test', benchmark: 'barrier', iterations: 2, slurm: { partition: 'main', nodes: 1 } };
  const command = slurm.rankwatch('head', ['sweep', 'run', slurm.write('sweep.json', JSON.stringify(sweep))]);
  await command.prints(/Waits for Slurm job 1, which is pending \(PartitionDown\), after 0 of 1 trial\./);
  expect(command.stderr).not.toMatch(/Running|another sweep/);
  slurm.asRoot('head', 'scontrol', 'update', 'PartitionName=main', 'State=UP');
  expect(await command.exited).toBe(0);
});
