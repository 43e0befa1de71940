import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Report, RunListing, RunView, StacksView, Survey } from '@rankwatch/core';
import { expect } from 'vitest';
import { example } from '../support/manual.ts';
import { compileCase, endsAtOnce, launch, mpich, openMpi } from '../support/mpi.ts';
import { SPINS } from '../support/naps.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

type Attached = Survey & { run: string; otherSteps: Survey[] };

async function attach(
  sandbox: Sandbox,
  pid: number | undefined,
  env: NodeJS.ProcessEnv = {},
): Promise<Attached | undefined> {
  const command = sandbox.rankwatch(['attach', String(pid), '--json'], env);
  return (await command.exited) === 0 ? (JSON.parse(command.stdout) as Attached) : undefined;
}

function untilStuck(sandbox: Sandbox, pid: number | undefined, says: RegExp): Promise<Attached> {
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
  const job = sandbox.start(launch(openMpi, 4, compileCase(openMpi, 'app_spin.c', sandbox.folder, SPINS)));
  const survey = await untilStuck(
    sandbox,
    job.child.pid,
    /^Rank 2 .* computing, in relax \(app_spin.c:\d+\)/,
  );

  expect(survey).toMatchObject({ worldSize: 4, oddRanks: [2], unseenRanks: [] });
  expect(survey.stacks.rows.at(-1)).toMatchObject({ label: 'MPI_Allreduce', ranks: '0-1,3' });
  expect(await attach(sandbox, survey.ranks[0]!.pid)).toMatchObject({ oddRanks: [2], unseenRanks: [] });

  const printed = sandbox.rankwatch(['attach', String(job.child.pid)]);
  await printed.exited;
  example('attach', /(?<=relax \(app_spin\.c:)\d+/g, /(?<=n1 )\d+/g).expectText(printed.stdout);
});

test('attach falls back to gdb, and goes on without any tool', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools, 'eu-stack', '/usr/bin/gdb');
  const job = sandbox.start(
    launch(mpich, 4, compileCase(mpich, 'more_faults.c', sandbox.folder, SPINS), 'locked_file'),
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

test('attach makes a run with a step for each world, which a hub shows and a recording holds', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools, ...mpich.tools, 'eu-stack');
  mkdirSync(join(sandbox.folder, 'other'));
  const first = launch(mpich, 4, compileCase(mpich, 'app_spin.c', sandbox.folder));
  const second = launch(openMpi, 2, compileCase(openMpi, 'ok_until_told.c', join(sandbox.folder, 'other')));
  const noMpi = launch(mpich, 2, 'sleep', '100');
  const job = sandbox.start([
    'sh',
    '-c',
    `${[first, second, noMpi].map((words) => words.join(' ')).join(' & ')} & wait`,
  ]);
  await job.prints(/running/);
  const pid = String(job.child.pid);
  // No hub runs yet, so this one is left in the data folder.
  const early = await untilStuck(sandbox, job.child.pid, /^Rank 2 .* in relax/);
  await sandbox.up();
  const survey = await sandbox.json<Attached>('attach', pid, '--save', 'look.rankwatch');
  expect(survey).toMatchObject({ step: '0', worldSize: 4, otherSteps: [{ step: '1', worldSize: 2 }] });

  const verdict = {
    tone: 'unwatched',
    sentence: expect.stringMatching(/^One look, without the probe\. Step 0: Rank 2 .* in relax .* Step 1: /),
  };
  const whole = { verdict, findings: [], steps: [{ worldSize: 4 }, { worldSize: 2 }] };
  expect(await sandbox.json<Report>('open', 'look.rankwatch')).toMatchObject({ ...whole, run: survey.run });
  expect(await sandbox.json<RunView>('runs', 'show', survey.run, '--step', '0')).toMatchObject({
    ...whole,
    groups: [
      { ranks: '2', state: 'computing', call: null },
      {
        ranks: '0-1,3',
        state: 'waiting',
        call: 'MPI_Allreduce',
        site: expect.stringMatching(/^app_spin.c:/),
      },
    ],
  });
  const stacks = await sandbox.json<StacksView>('runs', 'stacks', survey.run, '--step', '0');
  expect(stacks.rows).toEqual(survey.stacks.rows);
  await until('the earlier run', async () =>
    (await sandbox.json<RunListing[]>('runs', 'list')).find(({ id }) => id === early.run),
  );
});

test("a tool that has a rank's variables, and reads its MPI library, is no rank", async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...mpich.tools, 'eu-stack', 'python3');
  const program = compileCase(mpich, 'stuck_before_init.c', sandbox.folder);
  // It maps the library as eu-stack does, and is older than the rank.
  const tool = `import mmap, os, sys, time
file = open(sys.argv[1], 'rb')
kept = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
print(flush=True)
time.sleep(100)`;
  writeFileSync(join(sandbox.folder, 'tool.py'), tool);
  const library = `$(ldd ${program} | awk '/libmpi/ { print $3; exit }')`;
  const wrapper = `python3 tool.py ${library} | { read ready; [ $PMI_RANK = 2 ] && read never; ${program}; }`;
  const job = sandbox.start(launch(mpich, 4, 'sh', '-c', wrapper));
  await untilStuck(sandbox, job.child.pid, /^Rank 2 /);
  // That look may have read a rank's name before its wrapper ran the program.
  const { ranks } = (await attach(sandbox, job.child.pid))!;

  const rank = 'stuck_before_in';
  expect(ranks.map((each) => each.program)).toEqual([rank, rank, 'sh', rank]);
});

test('a finding says what a busy rank is doing, though its source line never comes', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const tools = join(sandbox.folder, 'tools');
  mkdirSync(tools);
  writeFileSync(join(tools, 'addr2line'), '#!/bin/sh\nexec sleep 100\n', { mode: 0o755 });
  const { report } = await sandbox.watch(
    launch(openMpi, 4, compileCase(openMpi, 'app_spin.c', sandbox.folder, SPINS)),
    ['--stall-after', '3s', '--abort-on', 'any', '--no-stacks'],
    { ...endsAtOnce, PATH: `${tools}:${process.env['PATH']}` },
  );

  expect(report.findings[0]?.evidence[0]?.text).toMatch(/^Rank 2: computing; .* \(app_spin\+0x/);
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
