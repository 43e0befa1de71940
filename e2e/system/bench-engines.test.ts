import type { EngineComparison } from '@rankwatch/core';
import { expect } from 'vitest';
import { compileShim } from '../support/faulty-shim.ts';
import { openMpi } from '../support/mpi.ts';
import { processesWith } from '../support/command.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const BRIEF = '--iterations 3 --warmup 0 --share-hosts --no-pin';

test('a hung MPI is ended at its finding, and blamed once the core has passed beyond it', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const fault = ['--env', `LD_PRELOAD=${compileShim(sandbox.folder)}`, '--env', 'FAULT=progress'];
  const words = `bench latency --engine both --sizes 8,16 --stall-after 3s --json ${BRIEF}`.split(' ');
  const command = sandbox.rankwatch([...words, ...fault], { RANKWATCH_MPICC: openMpi.mpicc });
  expect(await command.exited, command.stderr).toBe(1);
  expect(JSON.parse(command.stdout) as EngineComparison, command.stderr).toMatchObject({
    layer: 'library',
    sentence:
      'MPI fails at 8 bytes. The core passes at 8 to 65,536 bytes over shm, which points at the library. It ran on one host, so the network was not tried.',
    mpi: { outcome: 'failed', failedSizes: [8] },
    core: { outcome: 'passed', passedSizes: [8, 16, 264, 528, 65_536] },
  });
  expect(sandbox.processes()).toEqual([]);
});

test('MPI is not blamed for a rank that somebody killed', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const fault = ['--env', `LD_PRELOAD=${compileShim(sandbox.folder)}`, '--env', 'FAULT=progress'];
  const words = `bench latency --engine both --sizes 8 --stall-after 5m --json ${BRIEF}`.split(' ');
  const command = sandbox.rankwatch([...words, ...fault], { RANKWATCH_MPICC: openMpi.mpicc });
  const ownRank = () =>
    processesWith('OMPI_COMM_WORLD_RANK=1').find((pid) => sandbox.processes().includes(pid));
  process.kill(await until('rank 1 to start', ownRank), 'SIGKILL');
  expect(await command.exited, command.stderr).toBe(1);
  expect(JSON.parse(command.stdout) as EngineComparison, command.stderr).toMatchObject({
    layer: null,
    core: { outcome: 'passed' },
  });
});

test.for([
  ['pairs --engine both', 'pairs has only one'],
  [
    'latency --drill size-boundary --sizes 1:8K',
    'the size-boundary drill cannot strike: it loses messages above 8,192 bytes',
  ],
] as const)('bench %s is refused', async ([words, cause], { sandbox }) => {
  const command = sandbox.rankwatch(['bench', ...words.split(' ')]);
  expect(await command.exited).toBe(2);
  expect(command.stderr).toContain(cause);
});

test('a drill that ends before it strikes says so', async ({ sandbox }) => {
  const command = sandbox.rankwatch(
    `bench bcast --drill job-slowed --sleep 1ms --sizes 8 ${BRIEF}`.split(' '),
  );
  expect(await command.exited).toBe(0);
  expect(command.stderr).toContain('The job-slowed drill, which starts after 72 s, did not strike');
});
