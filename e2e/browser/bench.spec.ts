import type { Page } from '@playwright/test';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { outcome, stopRun, verdict } from './run-page.ts';

const rows = (page: Page) => page.getByRole('table', { name: 'Rows' }).locator('tbody tr');
const launchButton = (page: Page) => page.getByRole('button', { name: 'Launch' });

async function openForm(page: Page, link: string) {
  await page.goto(link);
  await page.getByRole('link', { name: 'Launch' }).click();
}

test('a benchmark is launched from the form, drawn, and run again', async ({ page, hub }) => {
  await openForm(page, hub.link);
  await page.getByRole('combobox', { name: 'Benchmark' }).selectOption('bandwidth');
  await page.getByRole('combobox', { name: 'Transport' }).selectOption('tcp');
  await page.getByLabel('Sizes').fill('1:16');
  await page.getByLabel('Check every byte').check();
  await expect(
    page.getByText('rankwatch bench bandwidth --transport tcp --sizes 1:16 --validate'),
  ).toBeVisible();
  await expectAccessible(page);
  await launchButton(page).click();

  await expect(outcome(page)).toHaveText('Finished');
  await expect(verdict(page)).toContainText('5 sizes measured, and every byte checked');
  await expect(page.getByRole('status', { name: 'Transport' })).toHaveText('tcp on lo');
  await expect(rows(page)).toHaveCount(5);
  await expect(page.locator('.recharts-line-dot')).toHaveCount(5);
  await expect(page.getByRole('table', { name: 'Connection events' })).toContainText('127.0.0.1:');
  await expectAccessible(page);

  const firstRun = page.url();
  await page.getByRole('button', { name: 'Run again' }).click();
  await expect(page).not.toHaveURL(firstRun);
  await expect(outcome(page)).toHaveText('Finished');
  await expect(rows(page)).toHaveCount(5);

  await page.getByRole('link', { name: 'Change and run' }).click();
  await expect(page.getByLabel('Sizes')).toHaveValue('1:16');
});

test('the curve and the queues show while it runs, and stopping keeps the rows', async ({
  page,
  hub,
  sandbox,
}) => {
  await openForm(page, hub.link);
  // The last size would take hours.
  await page.getByLabel('Sizes').fill('1,2,64M');
  await page.getByText('More options').click();
  await page.getByLabel('Iterations').fill('200000');
  await launchButton(page).click();

  await expect(page.locator('.recharts-line-dot')).toHaveCount(2);
  await expect(outcome(page)).toHaveText('Running');
  await page.getByRole('spinbutton', { name: 'Rank', exact: true }).fill('1');
  await expect(
    page
      .getByRole('table', { name: 'Progress callbacks' })
      .getByRole('row', { name: /shm progress shm yes/ }),
  ).toBeVisible();
  const queue = page
    .getByRole('table', { name: 'Completion queues' })
    .getByRole('row', { name: /^benchmark/ });
  await expect(queue).not.toHaveText((await queue.textContent())!);

  await stopRun(page);
  await expect(outcome(page)).toContainText('Aborted');
  await expect(verdict(page)).toContainText('Stopped after 2 of 3 sizes');
  await expect(rows(page)).toHaveCount(2);
  expect(sandbox.processes()).toEqual([hub.command.child.pid]);
});

test('what cannot run is refused with its cause, by the form or by the host', async ({
  page,
  hub,
  sandbox,
}) => {
  await openForm(page, hub.link);
  await page.getByLabel('Sizes').fill('8,2G');
  await expect(page.getByRole('alert')).toContainText('a size must be a whole number from 0 B to 1 GiB');
  await expect(launchButton(page)).toBeDisabled();

  await page.getByLabel('Sizes').fill('8');
  await page.getByRole('combobox', { name: 'Transport' }).selectOption('tcp');
  await page.getByLabel('Device').fill('absent0');
  await launchButton(page).click();
  await expect(page.getByRole('alert')).toContainText('no network interface absent0');
  expect(await sandbox.json('runs', 'list')).toEqual([]);
});

test('pairs from the command line is drawn as a matrix', async ({ page, hub, sandbox }) => {
  const { run } = await sandbox.json<{ run: string }>('bench', 'pairs', '--np', '3', '--sizes', '64K');
  await page.goto(`${hub.url}/runs/${run}#token=${hub.token}`);
  await expect(
    page.getByRole('table', { name: 'Pairs' }).getByRole('cell', { name: /^[\d.,]+$/ }),
  ).toHaveCount(6);
  await expect(page.getByText('Rows send, columns receive.')).toBeVisible();
  await expect(
    page.getByRole('table', { name: 'Latency' }).getByRole('cell', { name: /^[\d.,]+$/ }),
  ).toHaveCount(6);
  await expectAccessible(page);
});
