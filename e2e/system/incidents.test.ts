/** Incidents that one host can show, in stock Open MPI. e2e/cluster has those that take two. */
import { existsSync } from 'node:fs';
import { isOpen } from '@rankwatch/core';
import { compileShim } from '../support/faulty-shim.ts';
import { example } from '../support/manual.ts';
import { compileCase, endsAtOnce, launch, openMpi, stacks } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

/** On a busy machine, a vaguer finding comes first: a rank needs some processor time to be seen spinning. */
const PATIENTLY = { timeout: 90_000, interval: 100 };

/** `findings` tells those that are open. */
function watchRing(sandbox: Sandbox, env: NodeJS.ProcessEnv) {
  const job = launch(openMpi, 2, compileCase(openMpi, 'ok_growing_ring.c', sandbox.folder));
  const shim = compileShim(sandbox.folder);
  const watch = sandbox.startWatch(job, ['--stall-after', '2s', '--no-stacks'], {
    ...endsAtOnce,
    ...env,
    LD_PRELOAD: shim,
  });
  const findings = () => (existsSync(sandbox.reportFile) ? sandbox.report().findings.filter(isOpen) : []);
  return { watch, findings };
}

test('MPI_Finalize that stops polling UCX while it closes an endpoint', async ({ sandbox, skip, expect }) => {
  requireTools(skip, ...openMpi.tools);
  const { watch, findings } = watchRing(sandbox, { ...stacks.ucx, UCX_TLS: 'self,tcp', FAULT: 'teardown' });

  await expect.poll(findings, PATIENTLY).toMatchObject([
    {
      kind: 'teardown-stall',
      layer: 'library',
      culprits: [1],
      waiting: [0],
      summary: expect.stringMatching(
        /^Every rank has called MPI_Finalize, but after 2 s it has not returned on ranks 0 and 1 \(\S+\): rank 1 waits to close its UCX endpoint to rank 0, but no longer polls UCX\.$/,
      ),
    },
  ]);
  await watch.prints(/no longer polls UCX/);
  example('teardown-stall').expectNotice(watch.stderr);
});

test('a libfabric queue that nothing polls', async ({ sandbox, skip, expect }) => {
  requireTools(skip, ...openMpi.tools);
  const { watch, findings } = watchRing(sandbox, { ...stacks.ofi, FAULT: 'queue' });

  await expect.poll(findings, PATIENTLY).toMatchObject([
    {
      kind: 'progress-missing',
      layer: 'library',
      culprits: [1],
      waiting: [0],
      summary: expect.stringMatching(/^Rank 1 .* nothing reads the queue of libfabric tcp;ofi_rxm\.$/),
      evidence: expect.arrayContaining([expect.objectContaining({ text: 'Rank 0 polls its own.' })]),
    },
  ]);
  await watch.prints(/nothing reads the queue/);
  example('progress-missing').expectNotice(watch.stderr);
});
