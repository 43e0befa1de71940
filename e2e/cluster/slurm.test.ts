/** `watch` inside an allocation, and jobs that rankwatch submits. */
import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import {
  formatCommand,
  readRecording,
  unpackFinding,
  type BenchResult,
  type Report,
  type RunListing,
} from '@rankwatch/core';
import { expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { awaitRun, headlines, startAgent, startFleet, watchOn } from '../support/fleet.ts';
import { blocksOf, example, linesWith, noticesIn } from '../support/manual.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const submit = async (cluster: Cluster, words: string[]): Promise<string> => {
  const script = cluster.write(
    'batch.sh',
    `#!/bin/bash\n${formatCommand([...builtCommand, 'watch', ...words])}\necho "status $?"\n`,
  );
  return (await cluster.run('head', ['sbatch', '--parsable', '-N3', '-o', 'batch.out', script])).trim();
};
const outputOf = (cluster: Cluster) =>
  readdirSync(cluster.home).includes('batch.out') ? cluster.read('batch.out') : '(the job has not started)';
const awaitOutput = (cluster: Cluster, pattern: RegExp) =>
  until(
    () => `${pattern} in:\n${outputOf(cluster)}`,
    () => pattern.test(outputOf(cluster)),
  );
const awaitEmptyQueue = (cluster: Cluster) =>
  until('an empty queue', async () => (await cluster.run('head', ['squeue', '-h'])) === '');
const recordings = (cluster: Cluster) =>
  readdirSync(cluster.home).filter((name) => name.endsWith('.rankwatch'));

test.for([
  { name: 'srun and Open MPI', mpi: openMpi, launcher: ['srun', '--mpi=pmix'] },
  { name: 'srun and MPICH', mpi: mpich, launcher: ['srun', '--mpi=pmi2'] },
  { name: "Open MPI's mpirun", mpi: openMpi, launcher: [openMpi.mpirun] },
  { name: 'Hydra', mpi: mpich, launcher: [mpich.mpirun] },
])(
  'a batch job with $name has its deadlock proven, and leaves nothing behind',
  async ({ mpi, launcher }, { slurm, skip }) => {
    requireTools(skip, ...mpi.tools);
    slurm.write('hang', '');
    await submit(slurm, [
      '--abort-on',
      'proven',
      '--report',
      'report.json',
      '--',
      ...launcher,
      slurm.compile(mpi, 'ring_when_told.c'),
    ]);
    await awaitOutput(slurm, /^status/m);

    const report = JSON.parse(slurm.read('report.json')) as Report;
    expect(report, slurm.read('batch.out')).toMatchObject({
      exitCode: 124,
      worldSize: 3,
      watchedRanks: 3,
      warnings: [],
    });
    expect(headlines(report.findings)).toEqual(['open proven deadlock 0,1,2']);
    expect(slurm.read('batch.out')).toMatch(/ssh -N -L (\d+):127\.0\.0\.1:\1 -J ada@head ada@n1/);
    await awaitEmptyQueue(slurm);
    expect(slurm.processes(/ring_when_told|rankwatch\.js/)).toEqual([]);
    expect(slurm.leftFolders()).toEqual([]);
    expect(recordings(slurm)).toHaveLength(1);
  },
);

test.for([
  { how: 'scancel', end: (job: string) => ['scancel', job] },
  {
    how: 'the time limit',
    end: (job: string) => ['scontrol', 'update', `JobId=${job}`, 'TimeLimit=0:01', 'EndTime=now+5'],
  },
])(
  'after $how the recording is in the submit folder, named by job and step',
  async ({ end }, { slurm, skip }) => {
    requireTools(skip, ...openMpi.tools);
    slurm.write('hang', '');
    const job = await submit(slurm, ['--', 'srun', '--mpi=pmix', slurm.compile(openMpi, 'ring_when_told.c')]);
    await awaitOutput(slurm, /DEADLOCK, proven/);
    const step = /^(\S+) ring/m.exec(await slurm.run('head', ['squeue', '-h', '--steps', '-o', '%i %j']))![1];
    slurm.asRoot('head', ...end(job));
    await awaitEmptyQueue(slurm);

    expect(recordings(slurm)).toEqual([`rankwatch-${step}.rankwatch`]);
    const run = readRecording(gunzipSync(readFileSync(join(slurm.home, recordings(slurm)[0]!))).toString());
    expect(headlines(run.findings.map(unpackFinding))).toEqual(['open proven deadlock 0,1,2']);
    expect(run.hosts).toHaveLength(3);
    await until('the nodes to be empty', () => slurm.processes(/ring_when_told|rankwatch\.js/).length === 0);
  },
);

test('the scripts of docs/batch-jobs.md do what the page says', async ({ slurm, skip }) => {
  requireTools(skip, ...openMpi.tools);
  copyFileSync(slurm.compile(openMpi, '../../examples/sum.c'), join(slurm.home, 'sum'));
  const scripts = blocksOf('docs/batch-jobs.md').flatMap(({ file, text }) =>
    file ? slurm.write(file, text) : [],
  );
  const submitAll = `PATH=${dirname(builtCommand[0]!)}:$PATH; for script; do sbatch "$script"; done`;
  // As Open MPI does by default. On TCP alone it has no progress callback, without which this hang is only suspected.
  const sharedMemory = { OMPI_MCA_btl: 'self,vader,tcp' };
  await slurm.run('head', ['sh', '-ec', submitAll, 'sh', ...scripts], sharedMemory);
  await awaitEmptyQueue(slurm);

  const jobs = await slurm.run('head', ['scontrol', 'show', 'job']);
  expect(jobs.match(/(?<= ExitCode=)\d+/g)).toEqual(scripts.map(() => '124'));
  // Slurm chooses the nodes.
  const node = /\bn\d\b/g;
  const [hang, steps] = [slurm.read('hang.out'), slurm.read('steps.out')];
  const ending = linesWith(hang, /^rankwatch: (ending|saved|run)/);
  example('batch-hang', node, /(?<=rankwatch-1\.)\d/).expectText(
    ...noticesIn(hang, 'collective-mismatch').map((notice) => `${notice}\n${ending}`),
  );
  example('batch-tunnel', node).expectText(linesWith(hang, /dashboard:|ssh -N/));
  example('batch-steps', node).expectText(
    ...noticesIn(steps, 'collective-mismatch').map((notice) => `${linesWith(steps, /^The sum/)}\n${notice}`),
  );
  expect(slurm.read('report.out')).toContain('The job hung. See sum-3.md.');
  expect(slurm.read('sum-3.md')).toContain('MPI_Allreduce (sum.c:19)');
  expect(JSON.parse(slurm.read('sum-3.json'))).toMatchObject({ exitCode: 124, watchedRanks: 4 });
});

test('the wrong --mpi, which makes a job of each rank, is named; a clean run leaves no recording', async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...mpich.tools);
  const job = ['--', 'srun', '--mpi=none', slurm.compile(mpich, 'ok_says_settings.c')];
  const { status, report, stderr } = await watchOn(slurm, job, {}, ['salloc', '--quiet', '-N3']);

  expect({ status, ...report }).toMatchObject({
    status: 0,
    worldSize: 3,
    watchedRanks: 0,
    verdict: { tone: 'unwatched' },
  });
  expect(report.warnings).toHaveLength(1);
  expect(stderr).toMatch(/an MPI job of one rank, though 3 were launched together.*--mpi=pmi2 for MPICH/);
  example('wrong-mpi').expectText(linesWith(stderr, /^rankwatch: warning/));
  expect(recordings(slurm)).toEqual([]);
});

test("a rank that crashes in MPI_Init, sooner than its node's agent can start, is named", async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const shim = slurm.compile(openMpi, 'faulty_shim.c', ['-shared', '-fPIC']);
  const srun = ['srun', '--mpi=pmix', `--export=ALL,LD_PRELOAD=${shim},FAULT=crash`];
  const watch = ['--stall-after', '5s', '--no-stacks'];
  await submit(slurm, [...watch, '--', ...srun, slurm.compile(openMpi, 'ok_says_settings.c')]);
  await awaitOutput(slurm, /RANK-DIED.*: Rank 1 on n2 .* while ranks 0 and 2 wait in MPI_Init/);
});

test('a benchmark goes through Slurm with no hub', async ({ slurm }) => {
  const words =
    'bench alltoall --slurm --partition main --nodes 3 --time 5m --sizes 8 --iterations 3 --warmup 0 --validate --json';
  const command = slurm.rankwatch('head', words.split(' '));
  expect(await command.exited, command.stderr).toBe(0);
  const result = JSON.parse(command.stdout) as BenchResult;
  expect(result).toMatchObject({
    outcome: 'finished',
    np: 3,
    rows: [{ validated: true }],
    hosts: [{ host: 'n1' }, { host: 'n2' }, { host: 'n3' }],
  });
  expect(command.stderr).toContain('Slurm job 1: COMPLETED');
  expect(await slurm.run('head', ['scontrol', 'show', 'job', '1'])).toMatch(
    /TimeLimit=00:05:00.*OverSubscribe=NO/s,
  );
  expect(await slurm.json<RunListing[]>(['runs', 'list'])).toMatchObject([
    { id: result.run, status: 'finished', watchedRanks: 3 },
  ]);
  expect(readdirSync(slurm.home).filter((name) => name.startsWith('.rankwatch'))).toEqual([]);
});

test('a command is followed from pending to done, across restarts, and its words stay text', async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(slurm, ['head'], ['--allow-commands']);
  const name = `a'b"; $(touch pwned) %j #SBATCH`;
  const words = ['$(touch pwned)', "it's", '\n#SBATCH --nodes=9'];
  const job = ['srun', '--mpi=pmix', slurm.compile(openMpi, 'ok_says_settings.c'), ...words];
  const options = [
    '--partition',
    'closed',
    '--account',
    'physics',
    '--nodes',
    '2',
    '--name',
    name,
    '--env',
    'A=`touch pwned`',
  ];
  const launch = slurm.rankwatch('head', ['launch', ...options, '--', ...job]);
  const pending = await awaitRun(slurm, ({ slurm: queue }) => queue?.reason);
  expect(pending).toMatchObject({
    name,
    status: 'pending',
    verdict: { sentence: expect.stringMatching(/^Slurm job 1 is pending \(/) },
  });
  expect(await slurm.run('head', ['squeue', '-h', '-o', '%j|%a|%P|%D'])).toBe(`${name}|physics|closed|2\n`);

  slurm.signal('head', 'agent', 'SIGKILL');
  await startAgent(slurm, 'head', ['--allow-commands']);
  slurm.asRoot('head', 'scontrol', 'update', 'PartitionName=closed', 'State=UP');
  expect(await launch.exited, launch.stderr).toBe(0);
  expect(launch.stdout).toMatch(/^1\|`touch pwned`\|/m);
  expect(launch.stdout).toContain(`|${words.join('|')}\n`);
  expect(await awaitRun(slurm, () => true)).toMatchObject({
    status: 'finished',
    watchedRanks: 2,
    slurm: { state: 'COMPLETED' },
  });
  expect(readdirSync(slurm.home)).not.toContain('pwned');
});

test('a submitted job is cancelled while it waits and while it runs, and one that Slurm refuses makes no run', async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(slurm, ['head'], ['--allow-commands']);
  const refused = slurm.rankwatch('head', ['launch', '--partition', 'nowhere', '--', 'true']);
  expect(await refused.exited).toBe(2);
  expect(refused.stderr).toMatch(/invalid partition/i);
  expect(await slurm.json(['runs', 'list'])).toEqual([]);

  slurm.write('hang', '');
  const job = ['--', 'srun', '--mpi=pmix', slurm.compile(openMpi, 'ring_when_told.c')];
  for (const partition of ['closed', 'main']) {
    await slurm.run('head', [
      ...builtCommand,
      'launch',
      '--detach',
      '--partition',
      partition,
      '--nodes',
      '3',
      ...job,
    ]);
    const { id } = await awaitRun(slurm, (run) =>
      partition === 'main' ? run.findingKind === 'deadlock' : run.slurm,
    );
    await slurm.json(['runs', 'stop', id]);
    const ended = await awaitRun(slurm, ({ endedAt }) => endedAt);
    expect(ended).toMatchObject({ id, status: 'aborted', slurm: { state: 'CANCELLED' } });
    expect(ended.verdict.sentence).toMatch(
      partition === 'main' ? /ring_when_told/ : /cancelled before it ran/,
    );
    await awaitEmptyQueue(slurm);
  }
});
