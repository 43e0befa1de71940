import type { BenchResult, EngineComparison, RunView } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { query, startAgent, startFleet, startHub } from '../support/fleet.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const BRIEF = '--iterations 3 --warmup 0 --share-hosts --no-pin --json';

interface Ended<Result> {
  status: number | null;
  result: Result;
  stderr: string;
}

async function bench<Result>(
  cluster: Cluster,
  words: string,
  env = {},
  prefix: string[] = [],
): Promise<Ended<Result>> {
  const command = cluster.start(
    'head',
    [...prefix, ...builtCommand, 'bench', ...`${words} ${BRIEF}`.split(' ')],
    env,
  );
  const status = await command.exited;
  if (command.stdout === '') throw new Error(command.stderr);
  return { status, result: JSON.parse(command.stdout) as Result, stderr: command.stderr };
}

/** Between hosts, Debian's MPICH at times never returns from MPI_Finalize, and the benchmark then says that instead. */
function expectFinished(stderr: string, sentence: string, mpi: typeof mpich): void {
  const isHungAtEnd = mpi === mpich && stderr.includes('MPI_Finalize did not return');
  expect(stderr).toContain(isHungAtEnd ? 'Their results are complete.' : sentence);
}

const sizesOf = ({ rows }: Pick<BenchResult, 'rows'>): number[] => rows.map(({ sizeBytes }) => sizeBytes);

test("over ssh, hosts that share no cache run the caller's MPI on the device named", async ({
  sharedCluster,
  skip,
}) => {
  requireTools(skip, ...mpich.tools);
  // Each host has this folder to itself.
  const env = { RANKWATCH_MPICC: mpich.mpicc, XDG_CACHE_HOME: '/run/bed/scratch/cache' };
  const { result, stderr } = await bench<BenchResult>(
    sharedCluster,
    'latency --engine mpi --hosts n2,n1 --device eth0 --sizes 8,1K',
    env,
  );
  expect(result, stderr).toMatchObject({
    outcome: 'finished',
    library: expect.stringContaining('MPICH'),
    transport: 'tcp',
    device: 'eth0',
    hosts: [
      { host: 'n2', firstRank: 0 },
      { host: 'n1', firstRank: 1 },
    ],
    ranks: [{ rank: 0 }, { rank: 1 }],
  });
  expect(sizesOf(result)).toEqual([8, 1024]);
  // It says this only of a run whose every rank was watched.
  expectFinished(stderr, 'Finished with no finding: 2 sizes measured.', mpich);
});

test.for([
  { mpi: openMpi, where: '--hosts n2,n1', hosts: ['n2', 'n1'] },
  { mpi: mpich, where: '--hosts n2,n1', hosts: ['n2', 'n1'] },
  { mpi: openMpi, where: '--np 2', hosts: ['n1', 'n2'] },
  { mpi: openMpi, where: '--transport shm', hosts: ['head'] },
])(
  'in an allocation of two nodes, $mpi.name runs on $hosts',
  async ({ mpi, where, hosts }, { sharedSlurm, skip }) => {
    requireTools(skip, ...mpi.tools);
    const salloc = ['salloc', '--nodelist=n[1-2]', '--nodes=2'];
    const { result, stderr } = await bench<BenchResult>(
      sharedSlurm,
      `barrier --engine mpi ${where}`,
      { RANKWATCH_MPICC: mpi.mpicc },
      salloc,
    );
    expectFinished(stderr, 'Finished with no finding.', mpi);
    expect(result.hosts.map(({ host }) => host)).toEqual(hosts);
    expect(result.rows).toHaveLength(1);
  },
);

test('under Slurm, both engines run in one job, and a healthy network blames nothing', async ({
  sharedSlurm,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const { status, result, stderr } = await bench<EngineComparison>(
    sharedSlurm,
    'latency --engine both --slurm --sizes 8,2K',
  );
  expect(result, stderr).toMatchObject({ layer: null, sentence: 'MPI and the core both pass.' });
  expect([result.mpi, result.core!].map(sizesOf)).toEqual([
    [8, 2048],
    [8, 2048],
  ]);
  expect(result.mpi.hosts).toHaveLength(2);
  expect(result.core!.hosts).toEqual(result.mpi.hosts);
  expect(new Set(stderr.match(/Slurm job \d+/g)).size).toBe(1);
  expect(status).toBe(0);
});

test('an agent that runs no commands takes no installation, and no setting that loads code', async ({
  cluster,
}) => {
  await startFleet(cluster, ['n1']);
  for (const option of ['--mpi=/usr', '--env=LD_PRELOAD=/a.so']) {
    const command = cluster.rankwatch('head', ['bench', 'latency', '--engine=mpi', '--hosts=n1', option]);
    expect(await command.exited).toBe(2);
    expect(command.stderr).toMatch(/n1 cannot run this: .* --allow-commands/);
  }
});

test("a network that drops or resets only MPI's larger packets is not taken for the library", async ({
  cluster,
  skip,
}) => {
  requireTools(skip, 'nft', ...openMpi.tools);
  await startHub(cluster);
  // The launcher's own messages are spared, so that the ranks start.
  const prefix = ['env', 'OMPI_MCA_oob_tcp_dynamic_ipv4_ports=7500-7599'];
  await Promise.all(['n1', 'n2'].map((host) => startAgent(cluster, host, [], prefix)));
  const spared = '{ 22, 7500-7599 }';
  const lift = cluster.dropFromNodes(
    'n2',
    `tcp dport != ${spared} tcp sport != ${spared} meta length gt 1200`,
  );
  const words = 'latency --engine both --hosts n1,n2 --sizes 8,1130 --stall-after 3s';
  const { status, result, stderr } = await bench<EngineComparison>(cluster, words);
  expect(result, stderr).toMatchObject({
    layer: 'network',
    mpi: { outcome: 'failed', passedSizes: [8], failedSizes: [1130] },
    core: { outcome: 'failed', passedSizes: [8, 1130], failedSizes: [1386] },
  });
  expect(status).toBe(1);
  const run = await query<RunView>(cluster, 'runs.get', { id: result.core!.run });
  expect(run.verdict.sentence).toBe(result.sentence);
  expect(cluster.processes(/rankwatch-(mpi-)?bench|orted/)).toEqual([]);

  // Open MPI listens on the first of these ports, and the core on none.
  lift();
  const chain = 'add table ip fault; add chain ip fault in { type filter hook input priority 0; }';
  const rule = 'iif eth0 tcp dport 1024-1100 meta length gt 1200 reject with tcp reset';
  for (const host of ['n1', 'n2']) cluster.asRoot(host, 'nft', `${chain}; add rule ip fault in ${rule}`);
  const reset = await bench<EngineComparison>(
    cluster,
    'latency --engine both --hosts n1,n2 --transport tcp --sizes 8,4K --stall-after 2s',
  );
  expect(reset.result, reset.stderr).toMatchObject({
    layer: null,
    sentence:
      'MPI fails at 4,096 bytes. The core passes at 8 to 65,536 bytes over tcp on eth0, but a connection between MPI’s ranks was reset or closed, so the network is not cleared.',
  });
});
