/** Scripts that start several MPI worlds, in turn and at once. */
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCommand, type Report } from '@rankwatch/core';
import { beforeEach, expect } from 'vitest';
import { example, linesWith } from '../support/manual.ts';
import { compileCase, launch, mpich, openMpi, type Mpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

beforeEach(({ skip }) => requireTools(skip, ...openMpi.tools, ...mpich.tools));

const step = (sandbox: Sandbox, mpi: Mpi, ranks: number, file: string) =>
  formatCommand(launch(mpi, ranks, compileCase(mpi, file, sandbox.folder)));

const findingsOf = ({ findings }: Report) =>
  findings
    .map((each) => `step ${each.step}: ${each.status} ${each.certainty} ${each.kind} ${each.culprits.join()}`)
    .toSorted();

test.for([
  { mpi: openMpi, next: 'a good step', script: 'CRASH; GOOD', status: 0, outcomes: ['failed', 'finished'] },
  { mpi: mpich, next: 'an echo', script: 'CRASH; echo ended', status: 0, outcomes: ['failed'] },
  {
    mpi: mpich,
    next: 'a good step and its own status',
    script: 'CRASH; rc=$?; GOOD; exit $((rc > 0))',
    status: 1,
    outcomes: ['failed', 'finished'],
  },
])(
  'a crash under $mpi.name keeps its culprit after $next',
  async ({ mpi, script, status, outcomes }, { sandbox }) => {
    const words = script
      .replace('CRASH', step(sandbox, mpi, 3, 'segfault.c'))
      .replace('GOOD', step(sandbox, mpi, 2, 'ok_says_settings.c'));
    const { report, stderr, ...watched } = await sandbox.watch(['sh', '-c', words], ['--abort-on', 'any']);

    expect(watched.status, stderr).toBe(status);
    expect(findingsOf(report)).toEqual(['step 0: open proven rank-died 2']);
    expect(report.steps.map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(report).toMatchObject({
      worldSize: 3,
      watchedRanks: 3,
      endedBy: null,
      verdict: { tone: 'failed' },
    });
  },
);

test('two steps that hang at once are both proven, and a recording of them opens as it was', async ({
  sandbox,
}) => {
  const script = `${step(sandbox, openMpi, 4, 'tag_mismatch.c')} & ${step(sandbox, mpich, 4, 'split_skip.c')} & wait`;
  const watch = sandbox.startWatch(['sh', '-c', script], ['--save', 'live.rankwatch', '--no-stacks']);
  await watch.prints(/, proven[^]*, proven/);
  const saved = await until('both findings to be saved', async () => {
    const report = await sandbox.json<Report>('open', 'live.rankwatch');
    return report.findings.length === 2 ? report : undefined;
  });

  expect(saved).toMatchObject({
    verdict: { tone: 'stuck' },
    warnings: [],
    steps: [{ watchedRanks: 4 }, { watchedRanks: 4 }],
  });
  expect(saved.findings.map((each) => each.step).toSorted()).toEqual(['0', '1']);
});

test('the programs of an MPMD launch are one step', async ({ sandbox }) => {
  const program = compileCase(mpich, 'tag_mismatch.c', sandbox.folder);
  copyFileSync(program, join(sandbox.folder, 'ocean'));
  const { status, report } = await sandbox.watch(launch(mpich, 2, program, ':', '-np', '2', './ocean'), [
    '--abort-on',
    'proven',
  ]);

  expect([status, findingsOf(report)]).toEqual([124, ['step 0: open proven message-mismatch 1,2']]);
  expect(report.steps).toMatchObject([
    { worldSize: 4, command: expect.arrayContaining([program, ':', './ocean']) },
  ]);
});

test('a spawned world is a step of its own', async ({ sandbox }) => {
  const job = launch(openMpi, 1, compileCase(openMpi, 'spawn_hang.c', sandbox.folder));
  const watch = sandbox.startWatch(job, ['--stall-after', '1s'], { OMPI_MCA_btl: 'self,tcp' });
  await watch.prints(/DEADLOCK, \w+, layer application \(finding \d, step 1\)/);
  await watch.kill('SIGTERM');

  expect(sandbox.report().steps).toMatchObject([{ watchedRanks: 1 }, { watchedRanks: 2 }]);
  expect(sandbox.report().findings).toContainEqual(
    expect.objectContaining({ step: '1', kind: 'deadlock', culprits: [0, 1] }),
  );
});

test('many short steps are all listed, and leave nothing behind as they go', async ({ sandbox }) => {
  const script = `for i in $(seq 12); do ${step(sandbox, mpich, 2, 'ok_says_settings.c')}; done; echo ran; read -r line`;
  const watch = sandbox.startWatch(['sh', '-c', script]);
  await watch.prints(/^ran$/m);
  await until('the segments to go', () => sandbox.segments().length === 0);
  watch.child.stdin!.end('\n');

  expect(await watch.exited).toBe(0);
  expect(sandbox.report()).toMatchObject({
    verdict: { tone: 'healthy', sentence: 'Finished with no finding; 12 steps watched.' },
    steps: Array.from({ length: 12 }, (_, id) => ({ id: String(id), outcome: 'finished', watchedRanks: 2 })),
  });
});

test('programs that run at once with no launcher are a step each', async ({ sandbox }) => {
  const program = compileCase(mpich, 'ok_until_told.c', sandbox.folder);
  const watch = sandbox.startWatch(['sh', '-c', '"$0" & "$0" & wait', program]);
  await watch.prints(/running[^]*running/);
  writeFileSync(join(sandbox.folder, 'stop'), '');

  expect(await watch.exited).toBe(0);
  expect(sandbox.report()).toMatchObject({ warnings: [], steps: [{ watchedRanks: 1 }, { watchedRanks: 1 }] });
});

test('a watch around sbatch says to put it inside the script', async ({ sandbox }) => {
  copyFileSync('/bin/true', join(sandbox.folder, 'sbatch'));
  const { stderr } = await sandbox.watch(['./sbatch', 'job.sh']);
  expect(stderr).toMatch(/sbatch only submits the job.*inside the script/);
  expect(stderr).not.toContain('static');
  example('sbatch').expectText(linesWith(stderr, /Unwatched/));
});
