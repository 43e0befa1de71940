/** What a correct rank may do beside its messages, and must be able to do under watch. */
import { join } from 'node:path';
import { expect } from 'vitest';
import { launch, mpich, mpich5, openMpi } from '../support/mpi.ts';
import {
  compileSafetyCase,
  expectProvenDeadlock,
  expectSeenWhole,
  expectUnchanged,
} from '../support/safety.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

test.for([
  { file: 'bad_datatype.c', mpi: mpich, ranks: 1, prints: 'failed: 1' },
  { file: 'bad_arguments.c', mpi: openMpi, ranks: 1, prints: 'done' },
  { file: 'bad_arguments.c', mpi: mpich5, ranks: 1, prints: 'done' },
  { file: 'small_stack.c', mpi: openMpi, ranks: 2, prints: 'rank 1 done' },
])('$file under $mpi.name', async ({ file, mpi, ranks, prints }, { sandbox, skip }) => {
  requireTools(skip, ...mpi.tools);
  const job = launch(mpi, ranks, compileSafetyCase(mpi, file, sandbox));
  const { stdout, report } = await expectUnchanged(sandbox, job);

  expect(stdout).toContain(prints);
  expect(report).toMatchObject({ watchedRanks: ranks, findings: [] });
});

// MPI uses the same provider, whose tables of functions the probe has therefore changed.
test.for([
  { provider: 'tcp', use: 'completion' },
  { provider: 'sockets', use: 'alias' },
])("libfabric's $provider provider beside MPI, with $use", async ({ provider, use }, { sandbox, skip }) => {
  requireTools(skip, ...mpich5.tools, '/usr/include/rdma/fabric.h');
  const withFabric = { ...mpich5, flags: [join(mpich5.mpicc, '../../lib/libfabric.so.1')] };
  const job = launch(mpich5, 1, compileSafetyCase(withFabric, 'ofi_beside_mpi.c', sandbox), provider, use);
  const env = { MPIR_CVAR_CH4_NETMOD: 'ofi', FI_PROVIDER: provider, FI_SOCKETS_IFACE: 'lo' };
  const { stdout, report } = await expectUnchanged(sandbox, job, { env });

  expect(stdout).toBe("received 'hello'\n");
  expect(report).toMatchObject({ watchedRanks: 1, findings: [] });
});

test.for([
  { what: 'calls fork, system and popen', way: 'during', mpi: openMpi },
  { what: 'is forked from a process with MPI loaded', way: 'fork-first', mpi: mpich },
  { what: 'starts itself again with exec', way: 'exec-first', mpi: mpich },
])('a rank that $what is watched', async ({ way, mpi }, { sandbox, skip }) => {
  requireTools(skip, ...mpi.tools);
  const job = launch(mpi, 2, compileSafetyCase(mpi, 'children.c', sandbox), way);

  expectSeenWhole(await expectUnchanged(sandbox, job), 1);
});

test("a rank's children cost no proof", async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);

  await expectProvenDeadlock(
    sandbox,
    launch(mpich, 2, compileSafetyCase(mpich, 'children.c', sandbox), 'during'),
  );
});
