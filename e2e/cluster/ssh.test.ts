/** `watch --hosts` and `bench --hosts`, with nothing running on the hosts but ssh. */
import { cpSync, mkdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { BenchResult } from '@rankwatch/core';
import { expect } from 'vitest';
import { headlines, watchOn } from '../support/fleet.ts';
import { mpich, mpich5, openMpi, openMpi5 } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const ON_THREE = ['-host', 'n1,n2,n3', '-np', '3'];

test.for([openMpi, mpich, openMpi5, mpich5])(
  'a deadlock across three hosts is proven under $name',
  async (mpi, { cluster, skip }) => {
    requireTools(skip, ...mpi.tools);
    cluster.write('hang', '');
    const job = [mpi.mpirun, ...ON_THREE, cluster.compile(mpi, 'ring_when_told.c')];
    const { status, report, stderr } = await watchOn(cluster, [
      '--hosts',
      'n[1-3]',
      '--abort-on',
      'proven',
      '--',
      ...job,
    ]);

    expect(status, stderr).toBe(124);
    expect(report).toMatchObject({ worldSize: 3, watchedRanks: 3, warnings: [] });
    expect(headlines(report.findings)).toEqual(['open proven deadlock 0,1,2']);
    expect(report.findings[0]!.summary).toMatch(/^Ranks 0-2 on n\[1-3\] .*ring_when_told\.c:/);
    expect(stderr).toMatch(/ssh -N -L (\d+):127\.0\.0\.1:\1 ada@head/);
    await until(
      'the hosts to be empty',
      () => cluster.processes(/ring_when_told|rankwatch\.js/).length === 0,
    );
    expect(cluster.leftFolders()).toEqual([]);
  },
);

test('jobs that a script runs on different hosts are never mixed up', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const [quick, ring] = ['ok_says_settings.c', 'ring_when_told.c'].map((file) =>
    cluster.compile(openMpi, file),
  );
  cluster.write('hang', '');
  cluster.write('hosts', '# all of them\r\nn1 slots=1\r\n\r\nn2:1\r\nn3\r\n');
  const script = `${openMpi.mpirun} -host n1,n2 ${quick} && ${openMpi.mpirun} -host n3,n2 ${ring}`;
  const { report } = await watchOn(cluster, [
    '--hosts',
    'hosts',
    '--abort-on',
    'proven',
    '--',
    'sh',
    '-c',
    script,
  ]);

  expect(headlines(report.findings)).toEqual(['open proven deadlock 0,1']);
  expect(report.findings[0]!.summary).toContain('on n[2-3]');
});

test('ranks that the probe or an agent did not reach are counted, with the remedy', async ({
  cluster,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const program = cluster.compile(openMpi, 'ok_says_settings.c');
  const inContainer = ['-host', 'n2', 'env', '-u', 'LD_PRELOAD', program];
  const job = ['--', openMpi.mpirun, '-host', 'n1', program, ':', ...inContainer];
  const contained = await watchOn(cluster, ['--hosts', 'n1,n2', ...job]);
  expect(contained).toMatchObject({
    status: 0,
    report: { worldSize: 2, watchedRanks: 1, verdict: { tone: 'unwatched' } },
  });
  expect(contained.stderr).toMatch(/Watched 1 of 2 ranks.*container/);

  const unreachable = await watchOn(cluster, ['--hosts', 'n1,n9', ...job]);
  expect(unreachable.status).toBe(0);
  expect(unreachable.stderr).toMatch(/Ranks on n9 may go unwatched: ssh: Could not resolve/);
});

test('an agent that is killed comes back for its ranks, and none outlives its watch', async ({
  cluster,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const job = [openMpi.mpirun, ...ON_THREE, cluster.compile(openMpi, 'ring_when_told.c')];
  const watch = cluster.rankwatch('head', ['watch', '--hosts', 'n[1-3]', '--', ...job]);
  await watch.prints(/^running/m);
  await until('the agents', () => cluster.asRoot('n2', 'find', '/dev/shm', '-name', 'lease'));
  cluster.signal('n2', 'temporary-agent', 'SIGKILL');
  cluster.write('hang', '');
  await watch.prints(/DEADLOCK, proven.*\n.*\n.*culprits: 0-2/);

  cluster.signal('head', 'watch', 'SIGKILL');
  await until('the agents to leave', () => cluster.processes(/rankwatch\.js temporary-agent/).length === 0);
  expect(cluster.processes(/^\S*ring_when_told/)).toHaveLength(3);
});

test('shell characters in paths and arguments arrive as text', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const odd = join(cluster.home, "it's$(touch${IFS}pwned)&`x`");
  mkdirSync(odd);
  for (const part of ['bin', 'dist', 'package.json'])
    cpSync(join(import.meta.dirname, '../..', part), join(odd, part), { recursive: true });
  cluster.write('my ssh', '#!/bin/sh\necho "$1 $2" >> rsh.log; shift; exec ssh "$@"\n');
  const words = ['$(touch pwned); `touch pwned`', "it's", '"'];
  const job = [openMpi.mpirun, '-host', 'n1,n2', cluster.compile(openMpi, 'ok_says_settings.c'), ...words];
  const options = ['--hosts', 'n1,n2', '--rsh', `'./my ssh' '$x'`];
  const watch = cluster.start(
    'head',
    [process.execPath, join(odd, 'bin/rankwatch.js'), 'watch', ...options, '--', ...job],
    {
      RANKWATCH_DIR: '/dev/shm/$(touch pwned)',
    },
  );

  expect(await watch.exited).toBe(0);
  expect(watch.stderr).toContain('2 ranks watched');
  expect(watch.stdout).toContain(`|${words.join('|')}\n`);
  expect(cluster.read('rsh.log').split('\n').toSorted()).toEqual(['', '$x n1', '$x n2']);
  expect(cluster.asRoot('head', 'find', cluster.home, '-name', 'pwned')).toBe('');
});

test('a core benchmark runs across three hosts', async ({ cluster }) => {
  const words =
    'bench allreduce --hosts n[1-3] --np 4 --validate --sizes 8,64K --iterations 3 --warmup 0'.split(' ');
  const result = await cluster.json<BenchResult>(words);
  expect(result).toMatchObject({
    outcome: 'finished',
    transport: 'shm+tcp',
    rows: [{ validated: true }, { validated: true }],
  });
  // The hosts are one machine, so their first ranks must not all take its first processor.
  expect(new Set(result.ranks.map(({ cpu }) => cpu)).size).toBe(Math.min(4, availableParallelism()));
  expect(result.hosts.map(({ host }) => host)).toEqual(['n1', 'n2', 'n3']);
  expect(cluster.processes(/rankwatch(-bench|\.js)/)).toEqual([]);
  expect(cluster.leftFolders()).toEqual([]);
});
