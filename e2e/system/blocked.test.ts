/** Whole jobs that sleep outside MPI. The agent's own tests have more ways to sleep, and the rule's more mixes of ranks. */
import type { RunListing, RunView } from '@rankwatch/core';
import { expect } from 'vitest';
import { example } from '../support/manual.ts';
import { compileCase, launch, mpich } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

test('ranks that all block in open() are named with the file, its mount and their line', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...mpich.tools, 'eu-stack');
  const job = launch(mpich, 4, compileCase(mpich, 'applications/all_asleep.c', sandbox.folder));
  const { report, stderr } = await sandbox.watch(job, ['--stall-after', '2s', '--abort-on', 'any']);

  expect(report.findings).toMatchObject([
    { kind: 'job-blocked', certainty: 'suspected', status: 'open', culprits: [0, 1, 2, 3], waiting: [] },
  ]);
  expect(report.verdict.sentence).toContain(
    `in openat() on ${sandbox.folder}/restart.dat, from main (all_asleep.c:11)`,
  );
  example('job-blocked').expectNotice(stderr);
  expect(stderr).toMatch(/on the mount \/\S* \(\w+/);
  const shown = sandbox.rankwatch(['runs', 'show', report.run]);
  await shown.exited;
  expect(shown.stdout).toMatch(/^0-3 +blocked /m);
  expect(stderr + shown.stdout).not.toMatch(/computing/i);
});

test('ranks behind a lock are told who holds it', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  await sandbox.up();
  const job = launch(mpich, 3, compileCase(mpich, 'applications/sleepers.c', sandbox.folder), 'held_lock');
  sandbox.rankwatch(['watch', '--stall-after', '2s', '--', ...job]);
  const { id } = await until('the finding', async () =>
    (await sandbox.json<RunListing[]>('runs', 'list')).find(
      ({ findingKind }) => findingKind === 'job-blocked',
    ),
  );

  const { findings, groups } = await sandbox.json<RunView>('runs', 'show', id);
  expect(findings[0]).toMatchObject({
    culprits: [1, 2],
    waiting: [0],
    summary: expect.stringMatching(
      /in flock\(\) on \S+results.lock, whose lock rank 0 holds.* rank 0 waits in MPI_Barrier/,
    ),
  });
  expect(groups.at(-1)).toMatchObject({ ranks: '1-2', state: 'computing', sleep: 'blocked' });
});

test.for(['ok_timed_sleep', 'ok_sleeping_child', 'ok_worker_thread'])(
  '%s is not blocked',
  async (name, { sandbox, skip }) => {
    requireTools(skip, ...mpich.tools);
    const job = launch(mpich, 1, compileCase(mpich, 'applications/sleepers.c', sandbox.folder), name);
    expect(await sandbox.watch(job, ['--stall-after', '1s'])).toMatchObject({
      status: 0,
      report: { watchedRanks: 1, findings: [] },
    });
  },
);
