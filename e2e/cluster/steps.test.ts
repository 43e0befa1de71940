/** Slurm jobs of several steps, and what a run knows of its job. */
import { readdirSync } from 'node:fs';
import { formatCommand, type Report, type RunListing } from '@rankwatch/core';
import { expect } from 'vitest';
import type { Cluster } from '../support/cluster.ts';
import { headlines } from '../support/fleet.ts';
import { openMpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const reportOf = (cluster: Cluster) =>
  readdirSync(cluster.home).includes('report.json')
    ? (JSON.parse(cluster.read('report.json')) as Report)
    : undefined;

test("an array task's steps are diagnosed at once, it carries its job, and scancel blames nobody", async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  slurm.write('hang', '');
  const step = formatCommand(['srun', '--overlap', '--mpi=pmix', slurm.compile(openMpi, 'ring_when_told.c')]);
  const watch = [
    ...builtCommand,
    'watch',
    '--report',
    'report.json',
    '--stall-after',
    '2s',
    '--',
    'sh',
    '-c',
    `${step} & ${step} & wait`,
  ];
  const script = slurm.write(
    'batch.sh',
    `#!/bin/bash\n[ $SLURM_ARRAY_TASK_ID = 1 ] || exit 0\n${formatCommand(watch)}\n`,
  );
  const options = [
    '--parsable',
    '-N2',
    '--array=1-2%1',
    '--job-name=melt',
    '--account=chem',
    '--partition=main',
  ];
  const id = `${(await slurm.run('head', ['sbatch', ...options, script])).trim()}_1`;
  await until(
    'two proofs',
    () => reportOf(slurm)?.findings.filter(({ certainty }) => certainty === 'proven').length === 2,
  );

  await slurm.run('head', ['scancel', id]);
  await until('the end', () => typeof reportOf(slurm)?.exitCode === 'number');
  const report = reportOf(slurm)!;
  expect(headlines(report.findings).filter((line) => line.startsWith('open'))).toEqual(
    Array(2).fill('open proven deadlock 0,1'),
  );
  expect(report).toMatchObject({
    outcome: 'aborted',
    job: {
      scheduler: 'slurm',
      id,
      arrayIndex: 1,
      name: 'melt',
      user: 'ada',
      account: 'chem',
      partition: 'main',
    },
    steps: [
      { watchedRanks: 2, outcome: 'aborted' },
      { watchedRanks: 2, outcome: 'aborted' },
    ],
  });
  expect(readdirSync(slurm.home).filter((name) => name.endsWith('.rankwatch'))).toEqual([
    expect.stringMatching(`^rankwatch-${id}\\.\\d+\\.rankwatch$`),
  ]);
  expect(await slurm.json<RunListing[]>(['runs', 'list', '--search', 'chem melt'])).toMatchObject([
    { job: { id } },
  ]);
});

test('under salloc, whose command no signal reaches, a cancelled job blames nobody either', async ({
  slurm,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const job = ['--stall-after', '1s', '--', 'srun', '--mpi=pmix', slurm.compile(openMpi, 'ring_when_told.c')];
  slurm.write('hang', '');
  const watch = slurm.start('head', [
    'salloc',
    '--quiet',
    '-N2',
    ...builtCommand,
    'watch',
    '--report',
    'report.json',
    ...job,
  ]);
  await watch.prints(/DEADLOCK, proven/);
  await slurm.run('head', ['scancel', '1']);
  await watch.exited;

  expect(reportOf(slurm)).toMatchObject({ outcome: 'aborted', endedBy: 'signal' });
  expect(headlines(reportOf(slurm)!.findings).filter((line) => line.startsWith('open'))).toEqual([
    'open proven deadlock 0,1',
  ]);
});

test('a stopped rank that is alone on its host is reported', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const job = [openMpi.mpirun, '-host', 'n1,n2', cluster.compile(openMpi, 'ring_when_told.c')];
  const watch = cluster.rankwatch('head', [
    'watch',
    '--hosts',
    'n1,n2',
    '--stall-after',
    '1s',
    '--report',
    'report.json',
    '--',
    ...job,
  ]);
  await watch.prints(/^running/m);
  process.kill(cluster.processes(/^\S*ring_when_told/, 'n2')[0]!, 'SIGSTOP');
  await watch.prints(/RANK-STOPPED.*: Rank 1 on n2/);
  expect(headlines((await until('the report', () => reportOf(cluster))).findings)).toContain(
    'open suspected rank-stopped 1',
  );
});
