/** What sampling says of programs whose time is known. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect } from 'vitest';
import { prepareUnevenLammps } from '../support/applications.ts';
import { example, linesWith } from '../support/manual.ts';
import { casesFolder, compileCase, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { expectSlowRank } from '../support/slow-rank.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const jobOf = (sandbox: Sandbox, name: string, ranks: number) =>
  launch(openMpi, ranks, compileCase(openMpi, `applications/${name}.c`, sandbox.folder));
const stop = ({ folder }: Sandbox) => writeFileSync(join(folder, 'stop'), '');

test('a rank with three times the work is named, and halves the load balance', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const watch = sandbox.startWatch(jobOf(sandbox, 'slow_rank', 4));
  await watch.prints(/advisory \d+: rank-slow/);
  stop(sandbox);

  expect(await watch.exited).toBe(0);
  expectSlowRank(sandbox.report());
  // On a busy machine the cause differs, and with it the next step.
  example('rank-slow', /(?<=between MPI calls).*?(?=, so the)/, /next step: .*/).expectNotice(watch.stderr);
  example('time').expectText(linesWith(watch.stderr, /^rankwatch: time:/));
});

test('time in which the job is suspended is not measured', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const suspendedMs = 6000;
  const watch = sandbox.startWatch(jobOf(sandbox, 'slow_rank', 2));
  const startedAt = performance.now();
  await watch.prints(/running/);
  const ranks = sandbox.segments().map((file) => Number(/-pid(\d+)/.exec(file)![1]));
  for (const pid of ranks) process.kill(pid, 'SIGSTOP');
  await pause(suspendedMs);
  for (const pid of ranks) process.kill(pid, 'SIGCONT');
  await watch.prints(/running[^]*running/);
  stop(sandbox);

  expect(await watch.exited).toBe(0);
  const { elapsedMs, startUpMs } = sandbox.report().time[0]!;
  expect(elapsedMs).toBeGreaterThan(0);
  expect(startUpMs + elapsedMs).toBeLessThan(performance.now() - startedAt - suspendedMs + 1000);
});

test('a worker stands for its rank, and start-up and MPI_Finalize are apart', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const { status, stderr, report } = await sandbox.watch(jobOf(sandbox, 'worker_and_listener', 2));

  expect(status).toBe(0);
  expect(stderr).toMatch(/time: parallel efficiency .* counts the thread that started MPI/);
  const { ranks, places, hasThreads, startUpMs, finalizeMs } = report.time[0]!;
  const [idle, busy] = ranks.toSorted((a, b) => a.rank - b.rank);
  expect(hasThreads).toBe(true);
  expect(idle!.waiting).toBeGreaterThan(0.35);
  expect(busy!.useful).toBeGreaterThan(0.8);
  expect(startUpMs).toBeGreaterThan(2500);
  expect(finalizeMs).toBeGreaterThan(1000);
  // Rank 0 is there while rank 1 still goes on.
  const early = places.find(({ call }) => call === 'MPI_Finalize');
  expect(early?.waiting).toBeGreaterThan(0.02);
  expect(places.filter((place) => place !== early && place.waiting > 0.05)).toMatchObject([
    { call: 'MPI_Barrier', site: 'worker_and_listener.c:18' },
  ]);
});

test("a Python rank's waiting is at its own lines", async ({ sandbox, skip }) => {
  requireTools(skip, openMpi.mpirun, '/usr/lib/python3/dist-packages/mpi4py');
  const script = join(casesFolder, 'applications/py_two_waits.py');
  const { report } = await sandbox.watch(launch(openMpi, 2, '/usr/bin/python3', script));

  const sites = report.time[0]!.places.flatMap(({ call, site }) => (site === null ? [] : `${call} ${site}`));
  expect(sites).toContain('MPI_Barrier py_two_waits.py:11');
  expect(['MPI_Barrier py_two_waits.py:9', 'MPI_Barrier py_two_waits.py:11']).toEqual(
    expect.arrayContaining(sites),
  );
});

/** Its Comm has the exchanges, with the waiting for a slower rank, and Other the reduction that decides on new neighbour lists. */
test("LAMMPS's own timing table agrees with the share in MPI", async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools, 'lmp');
  const { stdout, report } = await sandbox.watch(
    launch(openMpi, 2, ...prepareUnevenLammps(sandbox.folder, 8)),
  );

  const shareOf = (section: string) =>
    Number(new RegExp(`^${section} .*\\| +([\\d.]+)$`, 'm').exec(stdout)?.[1]) / 100;
  const { useful, places } = report.time[0]!;
  expect(Math.abs(1 - useful - shareOf('Comm') - shareOf('Other')), stdout).toBeLessThan(0.12);
  expect(places[0]!.site).toMatch(/CommBrick|comm_brick|Neighbor|neighbor/);
});
