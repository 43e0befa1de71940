import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { cellsOfRank, culprits, openView, outcome, verdict } from './run-page.ts';

test('a run that finishes cleanly reads as healthy', async ({ page, hub, watchCase }) => {
  await page.goto(hub.link);
  watchCase('ok_send_in_finalize.c', 2);
  await page.getByRole('table', { name: 'Recent runs' }).getByRole('link').click();
  await expect(outcome(page)).toHaveText('Finished');
  await expect(verdict(page)).toContainText('Healthy');
  await expect(cellsOfRank(page, 1).nth(1)).toHaveText('Finished');
});

test('a run that the probe cannot see is unwatched, not healthy', async ({ page, hub, sandbox }) => {
  await page.goto(hub.link);
  await sandbox.watch(['true']);
  const runs = page.getByRole('table', { name: 'Recent runs' });
  await expect(runs.getByRole('cell', { name: 'Unwatched' })).toBeVisible();
  await runs.getByRole('link').click();
  await expect(verdict(page)).toContainText('Unwatched');
  await expect(page.getByText('No rank was seen')).toBeVisible();
  await expect(page.getByText('Healthy')).toBeHidden();
});

test('a crash names the rank that died first', async ({ page, hub, watchCase }) => {
  await page.goto(hub.link);
  watchCase('segfault.c', 4, { watch: ['--capture-output'], launcher: ['--tag-output'] });
  await page.getByRole('table', { name: 'Recent runs' }).getByRole('link').click();
  await expect(outcome(page)).toContainText('Failed');
  await expect(verdict(page)).toContainText(/Rank died.*Rank 2 .*SIGSEGV/);
  await expect(culprits(page)).toHaveText(['2']);

  await expect(verdict(page)).not.toContainText(/exited on signal 11|Process received signal/);

  const output = await openView(page, 'Output');
  await expect(output).toContainText(/exited on signal 11/);
  await expectAccessible(page);
  await output.getByRole('combobox', { name: 'Output of' }).selectOption('Rank 2');
  await expect(output).toContainText('Segmentation fault');
  await expect(output).not.toContainText(/exited on signal 11|<stderr>/);
  await expect(page.getByRole('complementary', { name: 'Rank 2 details' })).toContainText('Died');
});

test("markup in a run's name, command and output shows as text", async ({ page, hub, sandbox }) => {
  const markup = '<img src=x alt=injected><b>bold';
  symlinkSync('/bin/echo', join(sandbox.folder, markup));
  await page.goto(hub.link);
  await sandbox.watch([`./${markup}`, markup], ['--capture-output']);
  await page.getByRole('table', { name: 'Recent runs' }).getByRole('link', { name: markup }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(markup);
  for (const name of ['About this run', 'Output'])
    await expect(page.getByRole('region', { name })).toContainText(markup);
  await expect(page.getByAltText('injected')).toHaveCount(0);
});

test('runs are searched and filtered, and the address keeps the choice', async ({ page, hub, sandbox }) => {
  const names = page.getByRole('table', { name: 'Recent runs' }).getByRole('link');
  for (const command of [['true', '4711'], ['false', '4711'], ['false']]) await sandbox.watch(command);
  await page.goto(hub.link);
  await expect(page.getByRole('link', { name: '1 host connected' })).toBeVisible();
  await expect(names).toHaveCount(3);
  await expectAccessible(page);

  await page.keyboard.press('/');
  await page.keyboard.type('4711');
  await expect(names).toHaveText(['false', 'true']);
  await page.getByRole('button', { name: 'Failed' }).click();
  await page.reload();
  await expect(names).toHaveText(['false']);
  await expect(page.getByRole('searchbox')).toHaveValue('4711');

  await page.getByRole('button', { name: 'Healthy' }).click();
  await page.getByRole('link', { name: 'Show all runs' }).click();
  await expect(names).toHaveCount(3);
  await expect(page.getByRole('searchbox')).toHaveValue('');
});

test('rows keep their places under the pointer', async ({ page, hub, sandbox }) => {
  const names = page.getByRole('table', { name: 'Recent runs' }).getByRole('link');
  await page.goto(hub.link);
  await sandbox.watch(['true']);
  await names.hover();

  await sandbox.watch(['false']);
  await expect(page.getByText('The list has changed')).toBeVisible();
  await expect(names).toHaveText(['true']);

  await page.getByRole('heading', { name: 'Overview' }).hover();
  await expect(names).toHaveText(['false', 'true']);
});
