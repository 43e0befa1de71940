/** Collectives whose members disagree, and steps that wait for those they spawned. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Report } from '@rankwatch/core';
import { beforeEach, expect } from 'vitest';
import { compileCase, endsAtOnce, launch, mpich, openMpi, stacks } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

beforeEach(({ skip }) => requireTools(skip, ...openMpi.tools, ...mpich.tools));

const PROVEN = ['--abort-on', 'proven'];
const OVER_TCP = { ...stacks.tcp, ...endsAtOnce };
const openIn = ({ findings }: Report) => findings.filter(({ status }) => status === 'open');

test('counts_differ: the member that passed no data is proven to be the cause', async ({ sandbox }) => {
  const job = launch(openMpi, 4, compileCase(openMpi, 'applications/counts_differ.c', sandbox.folder));
  const { report } = await sandbox.watch(job, PROVEN, endsAtOnce);

  expect(report.findings).toMatchObject([
    {
      kind: 'collective-mismatch',
      layer: 'application',
      certainty: 'proven',
      culprits: [3],
      summary: expect.stringMatching(
        /MPI_Allreduce \(counts_differ\.c:15\) with 0 B where ranks 0-2 .* with 64 B/,
      ),
    },
  ]);
});

test('early_break: the evidence reaches back 200 collectives', async ({ sandbox }) => {
  const job = launch(openMpi, 4, compileCase(openMpi, 'applications/early_break.c', sandbox.folder));
  const { report } = await sandbox.watch(job, PROVEN, endsAtOnce);

  expect(report.findings).toMatchObject([{ kind: 'collective-mismatch', culprits: [2] }]);
  expect(report.findings[0]!.evidence.map(({ text }) => text)).toContainEqual(
    expect.stringMatching(
      /number 20 of 220 .* rank 2 from early_break\.c:7, and by ranks 0-1,3 from early_break\.c:17\./,
    ),
  );
});

test.for([
  { mpi: mpich, calls: ['Allgatherv', 'Skip'], culprits: [1] },
  { mpi: mpich, calls: ['Comm_create', 'Skip'], culprits: [1] },
  { mpi: mpich, calls: ['Barrier', 'Scan'], culprits: [0, 1] },
  { mpi: openMpi, calls: ['Cart_create', 'Barrier'], culprits: [0, 1] },
])('$calls.0 against $calls.1 is proven under $mpi.name', async ({ mpi, calls, culprits }, { sandbox }) => {
  const program = compileCase(mpi, 'applications/crossed_collectives.c', sandbox.folder);
  const { report } = await sandbox.watch(launch(mpi, 2, program, ...calls), PROVEN, endsAtOnce);

  expect(report.findings).toMatchObject([{ kind: 'collective-mismatch', certainty: 'proven', culprits }]);
});

test.for([
  { mpi: openMpi, call: 'Gatherv', culprits: [0, 2] },
  { mpi: mpich, call: 'Alltoallv', culprits: [0, 2] },
])('a count of 0 in $call is traced to its two ends', async ({ mpi, call, culprits }, { sandbox }) => {
  const job = launch(mpi, 3, compileCase(mpi, 'applications/one_count_short.c', sandbox.folder), call);
  const watch = sandbox.startWatch(job, ['--stall-after', '1s'], endsAtOnce);
  await watch.prints(/Rank 2 .* sends 16 bytes less than rank 0 expects of it/);
  await watch.kill('SIGTERM');

  expect(openIn(sandbox.report())).toMatchObject([{ kind: 'collective-mismatch', culprits }]);
});

test('a root that needs nothing of a member who waits for it is left to finish', async ({ sandbox }) => {
  const job = launch(openMpi, 3, compileCase(openMpi, 'applications/ok_late_member.c', sandbox.folder));
  const { status, report } = await sandbox.watch(job, PROVEN);

  expect([status, report.findings]).toEqual([0, []]);
});

test('spawn_alone: a spawn that only one rank calls is a mismatch', async ({ sandbox }) => {
  const job = launch(openMpi, 3, compileCase(openMpi, 'applications/spawn_alone.c', sandbox.folder));
  const watch = sandbox.startWatch(job, ['--stall-after', '1s'], OVER_TCP);
  await watch.prints(
    /Rank 0 .* MPI_Comm_spawn \(spawn_alone\.c:13\) where ranks 1 and 2 called MPI_Barrier \(spawn_alone\.c:15\)/,
  );
  await watch.kill('SIGTERM');

  expect(openIn(sandbox.report()).filter(({ step }) => step === '0')).toMatchObject([
    { kind: 'collective-mismatch', culprits: [0] },
  ]);
});

test('spawned_worker_stuck: the worker is blamed, and not its manager, until it answers', async ({
  sandbox,
}) => {
  const job = launch(openMpi, 1, compileCase(openMpi, 'applications/spawned_worker_stuck.c', sandbox.folder));
  const watch = sandbox.startWatch(job, ['--stall-after', '2s'], OVER_TCP);
  await watch.prints(/Rank 1 .* while rank 0 of step 0 waits in MPI_Recv \(spawned_worker_stuck\.c:17\)/);
  writeFileSync(join(sandbox.folder, 'go'), '');

  expect(await watch.exited).toBe(0);
  const report = sandbox.report();
  expect(report.findings).toContainEqual(
    expect.objectContaining({ step: '1', kind: 'rank-busy', culprits: [1] }),
  );
  expect(report.findings.filter(({ step, summary }) => step === '0' && summary.includes('MPI_Recv'))).toEqual(
    [],
  );
  expect(openIn(report)).toEqual([]);
});
