/** Programs that were not written for rankwatch must give their own results under it, and no finding. */
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { launch, mpich, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const HPCC_INPUT = '/usr/share/doc/hpcc/examples/_hpccinf.txt';
const strictly = ['--stall-after', '20s', '--abort-on', 'any'];

test('hpcc passes its own checks', async ({ sandbox, skip }) => {
  requireTools(skip, openMpi.mpirun, 'hpcc', HPCC_INPUT);
  copyFileSync(HPCC_INPUT, join(sandbox.folder, 'hpccinf.txt'));
  const { status, report } = await sandbox.watch(launch(openMpi, 4, 'hpcc'), strictly, {
    OPENBLAS_NUM_THREADS: '1',
  });

  expect(status).toBe(0);
  expect(report).toMatchObject({ outcome: 'finished', watchedRanks: 4, findings: [], warnings: [] });
  const results = readFileSync(join(sandbox.folder, 'hpccoutf.txt'), 'utf8');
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
