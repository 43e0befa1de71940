import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { RunListing, StacksView, Survey } from '@rankwatch/core';
import { expect } from 'vitest';
import { compileCase, launch, mpich, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

async function attach(
  sandbox: Sandbox,
  pid: number | undefined,
  env: NodeJS.ProcessEnv = {},
): Promise<Survey | undefined> {
  const command = sandbox.rankwatch(['attach', String(pid), '--json'], env);
  return (await command.exited) === 0 ? (JSON.parse(command.stdout) as Survey) : undefined;
}

function untilStuck(sandbox: Sandbox, pid: number | undefined, says: RegExp): Promise<Survey> {
  return until(`attach to say ${says}`, async () => {
    const survey = await attach(sandbox, pid);
    return survey?.groups.length === 2 && survey.oddRanks.length === 1 && says.test(survey.summary)
      ? survey
      : undefined;
  });
}

test('attach names the odd rank of a job that has no probe, from its launcher or from any rank', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools, 'eu-stack');
  const job = sandbox.start(launch(openMpi, 4, compileCase(openMpi, 'app_spin.c', sandbox.folder)));
  const survey = await untilStuck(
    sandbox,
    job.child.pid,
    /^Rank 2 .* computing, in relax \(app_spin.c:\d+\)/,
  );

  expect(survey).toMatchObject({ worldSize: 4, oddRanks: [2], unseenRanks: [] });
  expect(survey.stacks.rows.at(-1)).toMatchObject({ label: 'MPI_Allreduce', ranks: '0-1,3' });
  expect(await attach(sandbox, survey.ranks[0]!.pid)).toMatchObject({ oddRanks: [2], unseenRanks: [] });
});

test('attach falls back to gdb, and goes on without any tool', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools, 'eu-stack', '/usr/bin/gdb');
  const job = sandbox.start(
    launch(mpich, 4, compileCase(mpich, 'more_faults.c', sandbox.folder), 'locked_file'),
  );
  const says = /^Rank 3 .* flock\(\) on \S+results.lock, whose lock rank 0 holds/;
  await untilStuck(sandbox, job.child.pid, says);

  const PATH = join(sandbox.folder, 'tools');
  mkdirSync(PATH);
  symlinkSync(process.execPath, join(PATH, 'node'));
  expect(await attach(sandbox, job.child.pid, { PATH })).toMatchObject({
    summary: expect.stringMatching(says),
    stacks: { problems: [{ text: expect.stringContaining('neither eu-stack') }] },
  });
  symlinkSync('/usr/bin/gdb', join(PATH, 'gdb'));
  expect((await attach(sandbox, job.child.pid, { PATH }))?.summary).toMatch(
    /^Rank 3 .* in locked_file \(more_faults.c:\d+\)/,
  );
});

test('the stacks of a healthy job are taken on request, and it goes on', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools, 'eu-stack');
  await sandbox.up();
  const watch = sandbox.startWatch(launch(mpich, 2, compileCase(mpich, 'ring_when_told.c', sandbox.folder)));
  const { id } = await until('the run', async () =>
    (await sandbox.json<RunListing[]>('runs', 'list')).find(({ watchedRanks }) => watchedRanks === 2),
  );
  await watch.prints(/running/);

  const stacks = await sandbox.json<StacksView>('runs', 'stacks', id, '--ranks', '1');
  expect(stacks.rows[0]).toMatchObject({
    label: expect.stringMatching(/^main \(ring_when_told.c:\d+\)/),
    ranks: '1',
  });
  mkdirSync(join(sandbox.folder, 'stop'));
  expect(await watch.exited).toBe(0);
  expect(sandbox.report().findings).toEqual([]);
});

test("a launched job's stacks are asked for through its folder", async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools, 'eu-stack');
  await sandbox.up();
  await sandbox.rankwatch([
    'launch',
    '--detach',
    '--',
    ...launch(mpich, 2, compileCase(mpich, 'ring_when_told.c', sandbox.folder)),
  ]).exited;
  const { id } = await until('the run', async () =>
    (await sandbox.json<RunListing[]>('runs', 'list')).find(({ watchedRanks }) => watchedRanks === 2),
  );

  expect(await sandbox.json<StacksView>('runs', 'stacks', id)).toMatchObject({ rankCount: 2, problems: [] });
});
