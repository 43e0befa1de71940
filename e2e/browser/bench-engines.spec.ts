import { openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { outcome } from './run-page.ts';

test('a benchmark on MPI is compared with the core, in two curves', async ({ page, hub }, testInfo) => {
  requireTools((reason) => testInfo.skip(true, reason), ...openMpi.tools);
  // The hub's agent first compiles the benchmarks.
  test.slow();
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Launch' }).click();
  await page.getByRole('combobox', { name: 'Engine' }).selectOption('mpi');
  await page.getByLabel('Sizes').fill('1,64,4K');
  await page.getByText('More options').click();
  await page.getByLabel('Iterations').fill('3');
  await page.getByLabel('Warm-up').fill('0');
  await page.getByRole('button', { name: 'Launch' }).click();
  await expect(outcome(page)).toHaveText('Finished', { timeout: 60_000 });
  const onMpi = new URL(page.url()).pathname;

  await page.getByRole('button', { name: 'Compare with the core' }).click();
  await expect(page.getByRole('status', { name: 'Comparison' })).toHaveText(
    'MPI and the core both pass. It ran on one host, so the network was not tried.',
  );
  await expect(page.locator('.recharts-line-curve')).toHaveCount(2);
  await expect(page.locator('.recharts-line-dot')).toHaveCount(6);
  await expect(page.getByRole('table', { name: 'Both engines' }).locator('tbody td')).toHaveText(
    Array.from({ length: 6 }, () => /^[\d.,]+$/),
  );
  await expect(page.getByRole('link', { name: /The run on/ })).toHaveAttribute('href', onMpi);
  await expectAccessible(page);
});
