import { readFile } from 'node:fs/promises';
import { expect, test } from './fixtures.ts';
import { culprits, verdict } from './run-page.ts';

test('a drill is started from the page, and explained with stacks and a report', async ({ page, hub }) => {
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Launch' }).first().click();
  await page.getByRole('button', { name: 'Start the drill unregistered-progress' }).click();

  await expect(verdict(page)).toContainText('Progress missing');
  await expect(verdict(page)).toContainText('Layer: library');
  await expect(culprits(page)).toHaveText(['1']);
  await expect(page.getByRole('region', { name: 'Stacks' })).toContainText('rw_cq_wait');

  const started = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Download markdown' }).click();
  expect(await readFile(await (await started).path(), 'utf8')).toMatch(
    /^# progress-missing.*\| shm progress \| no /s,
  );

  await culprits(page).click();
  const drawer = page.getByRole('complementary', { name: 'Rank 1 details' });
  await expect(drawer.getByRole('table', { name: 'Progress callbacks' })).toContainText('no');
  await drawer.getByRole('button', { name: 'Take stack' }).click();
  await expect(drawer.getByRole('region', { name: 'Stack' })).toContainText('main (main.c:');
});
