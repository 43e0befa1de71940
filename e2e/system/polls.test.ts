import { expect } from 'vitest';
import { compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

test('a sparse exchange that has lost a message blames its two ends', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const job = launch(openMpi, 4, compileCase(openMpi, 'applications/nbx_lost.c', sandbox.folder));
  const watch = sandbox.startWatch(job, ['--stall-after', '2s'], endsAtOnce);
  await watch.prints(/nbx_lost.c:14\) for tag 11, but rank 3 sent tag 10 in MPI_Issend \(nbx_lost.c:12\)/);
  await watch.kill('SIGTERM');

  expect(sandbox.report().findings.filter(({ status }) => status === 'open')).toMatchObject([
    {
      kind: 'message-mismatch',
      culprits: [0, 3],
      waiting: [1, 2],
      summary: expect.stringMatching(/^Rank 0 .*polls in MPI_Iprobe/),
    },
  ]);
});
