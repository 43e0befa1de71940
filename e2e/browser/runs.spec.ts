import { expect, test } from './fixtures.ts';
import { cellsOfRank, outcome, verdict } from './run-page.ts';

test('a job that finishes cleanly reads as healthy', async ({ page, hub, watchCase }) => {
  await page.goto(hub.link);
  watchCase('ok_send_in_finalize.c', 2);
  await page.getByRole('table', { name: 'Recent runs' }).getByRole('link').click();
  await expect(outcome(page)).toHaveText('Finished');
  await expect(verdict(page)).toContainText('Healthy');
  await expect(cellsOfRank(page, 1).nth(1)).toHaveText('Finished');
});

test('a job that the probe cannot see is unwatched, not healthy', async ({ page, hub, sandbox }) => {
  await page.goto(hub.link);
  await sandbox.watch(['true']);
  const runs = page.getByRole('table', { name: 'Recent runs' });
  await expect(runs.getByRole('cell', { name: 'Unwatched' })).toBeVisible();
  await runs.getByRole('link').click();
  await expect(verdict(page)).toContainText('Unwatched');
  await expect(page.getByText('No rank was seen')).toBeVisible();
  await expect(page.getByText('Healthy')).toBeHidden();
});

test('markup in a command shows as text', async ({ page, hub, sandbox }) => {
  const markup = '<img src=x alt=injected><b>bold</b>';
  await page.goto(hub.link);
  await sandbox.watch(['true', markup]);
  const runs = page.getByRole('table', { name: 'Recent runs' });
  await expect(runs).toContainText(markup);
  await runs.getByRole('link').click();
  await expect(page.getByRole('region', { name: 'About this run' })).toContainText(markup);
  await expect(page.getByAltText('injected')).toHaveCount(0);
});

test('rows keep their places under the pointer', async ({ page, hub, sandbox }) => {
  const names = page.getByRole('table', { name: 'Recent runs' }).getByRole('link');
  await page.goto(hub.link);
  await sandbox.watch(['true']);
  await names.hover();

  await sandbox.watch(['false']);
  await expect(page.getByText('The list has changed')).toBeVisible();
  await expect(names).toHaveText(['true']);

  await page.getByRole('heading', { name: 'Runs' }).hover();
  await expect(names).toHaveText(['false', 'true']);
});
