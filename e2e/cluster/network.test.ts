/** Real packet loss between hosts, under every stack. Only MPI's packets are dropped, as where control has a network of its own. */
import { isOpen, type UnpackedFinding, type Job, type Report, type Survey } from '@rankwatch/core';
import { describe, expect } from 'vitest';
import { nodes, type Cluster } from '../support/cluster.ts';
import { intelMpi, mpich, mpich5, openMpi, stacks, type Mpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const reportIn = (cluster: Cluster) => JSON.parse(cluster.read('report.json')) as Report;

function openFinding(cluster: Cluster, after: number): Promise<UnpackedFinding> {
  return until('a finding', () => {
    try {
      return reportIn(cluster).findings.find((each) => isOpen(each) && each.id > after);
    } catch {
      return undefined;
    }
  });
}

/** TCP waits ever longer between retransmits, so a socket can stay stuck for seconds after its packets could pass. */
function isRetransmitting(cluster: Cluster, node: string): boolean {
  return /timer:\(on,[^,]*,[1-9]/.test(cluster.asRoot(node, 'ss', '--tcp', '--numeric', '--options'));
}

function watchRing(cluster: Cluster, mpi: Mpi, env: NodeJS.ProcessEnv, ...words: string[]) {
  const exported =
    mpi === openMpi
      ? ['UCX_TLS', 'UCX_NET_DEVICES', 'FI_PROVIDER', 'FI_TCP_IFACE'].flatMap((name) => ['-x', name])
      : [];
  const job = [
    mpi.mpirun,
    ...exported,
    '-np',
    '3',
    '-host',
    'n1,n2,n3',
    cluster.compile(mpi, 'ok_growing_ring.c'),
    ...words,
  ];
  const options = ['--hosts', 'n[1-3]', '--stall-after', '3s', '--no-stacks', '--report', 'report.json'];
  return cluster.rankwatch('head', ['watch', ...options, '--', ...job], env);
}

describe.for([
  { name: 'Open MPI over TCP', mpi: openMpi, env: stacks.tcp },
  { name: 'Open MPI over UCX', mpi: openMpi, env: stacks.ucx },
  { name: 'Open MPI over libfabric', mpi: openMpi, env: stacks.ofi },
  { name: 'MPICH over UCX and TCP', mpi: mpich, env: {} },
  { name: 'MPICH 5 over libfabric', mpi: mpich5, env: stacks.ofi },
])('$name', ({ mpi, env }) => {
  test('a partition and then a black hole are the network, and are withdrawn when lifted', async ({
    cluster,
    skip,
  }) => {
    requireTools(skip, ...mpi.tools, 'nft');
    const watch = watchRing(cluster, mpi, env, 'when-told');
    await watch.prints(/running/);

    const reconnect = cluster.dropFromNodes('n3');
    expect(await openFinding(cluster, 0)).toMatchObject({
      kind: 'peer-unreachable',
      layer: 'network',
      culprits: expect.arrayContaining([2]),
      summary: expect.stringContaining('n3'),
    });
    const widen = cluster.dropFromNodes('n2', 'meta length gt 1400');
    reconnect();
    await watch.prints(/withdrawn: peer-unreachable/);
    await until(
      'every socket to recover',
      () =>
        !nodes.some((node) => isRetransmitting(cluster, node)) && !reportIn(cluster).findings.some(isOpen),
    );
    const before = reportIn(cluster).findings;
    expect(before.filter(({ kind }) => kind !== 'peer-unreachable')).toEqual([]);

    cluster.write('go', '');
    const hole = await openFinding(cluster, Math.max(...before.map(({ id }) => id)));
    expect(hole).toMatchObject({
      kind: 'transport-stall',
      layer: 'network',
      culprits: [0, 1],
      summary: expect.stringContaining('last size that passed is 1 KiB'),
    });
    widen();
    await watch.prints(/withdrawn: transport-stall/);
    expect(reportIn(cluster).findings.filter(({ layer }) => layer === 'application')).toEqual([]);
  });

  test('a host that is cut off from the start is named', async ({ cluster, skip }) => {
    requireTools(skip, ...mpi.tools, 'nft');
    cluster.dropFromNodes('n3');
    const watch = watchRing(cluster, mpi, env);

    expect(await openFinding(cluster, 0), watch.stderr).toMatchObject({
      kind: 'peer-unreachable',
      layer: 'network',
      summary: expect.stringContaining('n3'),
    });
  });
});

test('attach looks at a Slurm job from the login node, and root does so as its owner', async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...mpich.tools, 'eu-stack');
  const script = `srun --mpi=pmi2 ${slurm.compile(mpich, 'app_spin.c')}`;
  const id = (
    await slurm.run('head', ['sbatch', '--parsable', '--nodes=2', '--ntasks=4', '--wrap', script])
  ).trim();
  const survey = await until('the job to stick', async () => {
    const found = await slurm.json<Survey>(['attach', '--job', id]).catch(() => undefined);
    return found?.summary.includes('relax') && found.ranks.length === 4 ? found : undefined;
  });
  expect(survey.oddRanks).toEqual([2]);
  expect(new Set(survey.ranks.map(({ host }) => host))).toEqual(new Set(['n1', 'n2']));

  expect(slurm.asRoot('head', ...builtCommand, 'attach', '--job', id)).toMatch(
    /^Rank 2 on n\d is computing, in relax/,
  );
  const stranger = slurm.startAsRoot('head', [
    'setpriv',
    '--reuid=4243',
    '--regid=4243',
    '--clear-groups',
    ...builtCommand,
    'attach',
    '--job',
    id,
  ]);
  expect(await stranger.exited).toBe(1);
  expect(stranger.stderr).toContain("needs ada's rights");
});

test("attach shows every step of an array's task, or one of them, whatever the user's squeue filters", async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...mpich.tools, 'eu-stack');
  const step = `srun --overlap --mpi=pmi2 ${slurm.compile(mpich, 'ok_until_told.c')}`;
  const batch = ['--parsable', '--array=1', '--job-name=melt', '--nodes=2', '--ntasks=2'];
  const script = `${step} & ${step} & srun --overlap sleep 100 & wait`;
  const id = `${(await slurm.run('head', ['sbatch', ...batch, '--wrap', script])).trim()}_1`;
  const filters = { SQUEUE_PARTITION: 'closed', SQUEUE_USERS: 'root', SQUEUE_STATES: 'PENDING' };
  const attach = (job: string) =>
    slurm.json<Survey & { job: Job; otherSteps: Survey[] }>(
      ['attach', '--job', job, '--save', 'look'],
      filters,
    );
  const all = await until('both steps', async () => {
    const found = await attach(id).catch(() => undefined);
    return found?.otherSteps[0]?.ranks.length === 2 ? found : undefined;
  });
  expect(all.otherSteps).toHaveLength(1);
  const { launcherName } = all.otherSteps[0]!;
  expect(await attach(`${id}.${launcherName.split('.')[1]}`)).toMatchObject({ launcherName, otherSteps: [] });
  expect(await slurm.json<Report>(['open', 'look'])).toMatchObject({
    job: { scheduler: 'slurm', id, arrayIndex: 1, name: 'melt', user: 'ada', partition: 'main' },
    steps: [{ launcherName, worldSize: 2 }],
  });
});

test.for([
  { ...openMpi, places: ['-host', 'n1:2,n2:2'] },
  { ...mpich, places: ['-host', 'n1:2,n2:2'] },
  { ...intelMpi, places: ['-iface', 'eth0', '-genv', 'I_MPI_PIN', 'off', '-hosts', 'n1,n2', '-ppn', '2'] },
])('attach follows the launcher of $name to other hosts', async (mpi, { cluster, skip }) => {
  requireTools(skip, ...mpi.tools, 'eu-stack');
  const job = cluster.start('head', [
    'sh',
    '-c',
    'echo $$; exec "$@"',
    'sh',
    mpi.mpirun,
    ...mpi.places,
    '-np',
    '4',
    cluster.compile(mpi, 'app_spin.c'),
  ]);
  const [pid] = await job.prints(/^\d+/);
  const survey = await until('the job to stick', async () => {
    const found = await cluster.json<Survey>(['attach', pid, '--hosts', 'n1,n2']).catch(() => undefined);
    return found?.summary.includes('relax') && found.ranks.length === 4 ? found : undefined;
  });
  expect(survey).toMatchObject({ oddRanks: [2], summary: expect.stringContaining('Rank 2 on n2') });
});
