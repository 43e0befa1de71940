import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { culprits, verdict } from './run-page.ts';

test('a run with an open advisory does not read as healthy', async ({ page, hub, sandbox, watchCase }) => {
  await page.goto(hub.link);
  watchCase('applications/ok_received_later.c', 2, { watch: ['--stall-after', '2s'] });

  const row = page.getByRole('table', { name: 'Live runs' }).getByRole('row').last();
  await expect(row).toContainText('Advisory');
  await row.getByRole('link').click();
  await expect(verdict(page)).toContainText('Message unreceived');
  await expect(culprits(page)).toHaveText(['0', '1']);
  await expectAccessible(page);

  for (const name of ['receive', 'stop']) writeFileSync(join(sandbox.folder, name), '');
  await expect(verdict(page)).toContainText('Healthy');
  await expect(page.getByRole('region', { name: 'Advisories' })).toContainText('Withdrawn');
});
