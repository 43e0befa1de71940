import { compileCase, isolated, launch, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { expect, test } from './fixtures.ts';
import { verdict } from './run-page.ts';

test('a cross-check tries the size that stalled, and does not blame the library beside retransmits', async ({
  page,
  hub,
  sandbox,
}, testInfo) => {
  // Only the job's own sockets drop packets, so the core passes.
  const mpi = isolated(openMpi);
  requireTools((reason) => testInfo.skip(true, reason), ...mpi.tools);
  const program = compileCase(openMpi, 'transport_blackhole.c', sandbox.folder);
  sandbox.startWatch(launch(mpi, 4, program), ['--stall-after', '1s']);
  await page.goto(hub.link);
  await page
    .getByRole('link', { name: /transport_blackhole|unshare/ })
    .first()
    .click();
  await expect(verdict(page)).toContainText('the network loses it');

  await page.getByRole('button', { name: 'Cross-check' }).click();
  await expect(page.getByRole('dialog')).toContainText(
    /bench alltoall .*--transport tcp --device lo --sizes 1,8K,8448,/,
  );
  await page.getByRole('button', { name: 'Start the cross-check' }).click();
  await expect(page.getByText(/^Cross-check of run/).locator('..')).toContainText(
    'The core passes at 1 to 65,536 bytes over tcp on lo, but MPI’s own packets went unanswered, which points at the host.',
  );
});
