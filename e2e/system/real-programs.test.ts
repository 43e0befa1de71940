/** Programs that were not written for rankwatch must give their own results under it, and no finding. */
import { expect } from 'vitest';
import { alone } from '../support/alone.ts';
import { HPCC_EXAMPLE, hpccOutput, prepareHpcc } from '../support/applications.ts';
import { compileCase, launch, mpich, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const strictly = ['--stall-after', '20s', '--abort-on', 'any'];

test('hpcc passes its own checks', alone, async ({ sandbox, skip }) => {
  requireTools(skip, openMpi.mpirun, 'hpcc', HPCC_EXAMPLE);
  const { status, report } = await sandbox.watch(
    launch(openMpi, 4, ...prepareHpcc(sandbox.folder)),
    strictly,
    {
      OPENBLAS_NUM_THREADS: '1',
    },
  );

  expect(status).toBe(0);
  expect(report).toMatchObject({ outcome: 'finished', watchedRanks: 4, findings: [], warnings: [] });
  const results = hpccOutput(sandbox.folder);
  expect(results).toContain('Success=1');
  expect(results).not.toContain('FAILED');
});

test.for([
  { mpi: openMpi, program: 'NPopenmpi' },
  { mpi: mpich, program: 'NPmpich2' },
])('NetPIPE passes its integrity check under $mpi.name', async ({ mpi, program }, { sandbox, skip }) => {
  requireTools(skip, mpi.mpirun, program);
  const job = launch(mpi, 2, program, '-i', '-a', '-n', '20', '-u', '1048576');
  const { status, report, stdout, stderr } = await sandbox.watch(job, strictly);

  expect(status).toBe(0);
  expect(report).toMatchObject({ outcome: 'finished', watchedRanks: 2, findings: [], warnings: [] });
  expect((stdout + stderr).match(/Integrity check passed/g)?.length).toBeGreaterThan(30);
  expect(stdout + stderr).not.toContain('failed');
});

test('a million requests, ten thousand communicators, a fork and much output give no finding', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const job = launch(openMpi, 2, compileCase(openMpi, 'ok_churn.c', sandbox.folder));
  const { status, report, stdout, stderr } = await sandbox.watch(job, [...strictly, '--capture-output']);

  expect(status).toBe(0);
  expect(report).toMatchObject({ outcome: 'finished', watchedRanks: 2, findings: [] });
  expect(stdout.split('\n')).toHaveLength(2 * 2000 + 1);
  expect(stderr.match(/^sum .*/gm)).toEqual(['sum 7951500000', 'sum 7951500000']);
});
