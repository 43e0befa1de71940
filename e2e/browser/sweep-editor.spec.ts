import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../support/sandbox.ts';
import { expect, test } from './fixtures.ts';

/** Its time is years away. */
function addSweep(sandbox: Sandbox, name: string): Promise<unknown> {
  const file = join(sandbox.folder, 'sweep.yaml');
  writeFileSync(file, `name: ${name}\nschedule: 0 2 29 2 *\nbenchmark: bandwidth\n`);
  return sandbox.json('sweep', 'add', file);
}

test('a sweep is renamed, and resumed without a schedule', async ({ page, hub, sandbox }) => {
  await addSweep(sandbox, '1.10');
  await page.goto(`${hub.url}/edit-sweep?name=1.10#token=${hub.token}`);
  await page.getByLabel('Name').fill('weekly');
  await expect(page.getByText('Saving renames 1.10 to weekly, with its history.')).toBeVisible();
  await page.getByRole('button', { name: 'Save sweep' }).click();
  await page.getByRole('button', { name: 'Pause' }).click();
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible();
  expect(await sandbox.json('sweep', 'list')).toMatchObject([{ name: 'weekly', isPaused: true }]);

  await page.getByRole('link', { name: 'Edit' }).click();
  await page.getByLabel('Schedule').fill('');
  await page.getByRole('button', { name: 'Save sweep' }).click();
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(page.getByText('1 cell · no schedule')).toBeVisible();
  await page.getByRole('link', { name: 'Edit' }).click();
  await expect(page.getByLabel('Sweep file')).toHaveValue('name: weekly\nbenchmark: bandwidth\n');
});

test('the editor loses no axis, no change and no other sweep unasked', async ({ page, hub, sandbox }) => {
  await addSweep(sandbox, 'nightly');
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Sweeps' }).click();
  await page.getByRole('link', { name: 'New sweep' }).click();
  await page.getByLabel('Schedule').fill('');
  await page.getByRole('button', { name: 'Add an axis' }).click();
  await page.getByLabel('Axis 2', { exact: true }).fill('transport');
  await page.getByLabel('Values of axis 2').fill('ofi');
  await expect(page.getByText('matrix.transport: it is there twice')).toBeVisible();
  await page.getByRole('button', { name: 'Remove axis 2' }).click();
  await expect(page.getByText('2 cells, in 10 trials')).toBeVisible();

  const stay = page.getByRole('dialog', { name: 'Leave without saving?' }).getByText('Cancel');
  await page.getByRole('link', { name: 'Sweeps' }).click();
  await stay.click();
  await page.evaluate('history.back()');
  await stay.click();
  await expect(page).toHaveURL(/edit-sweep$/);
  const asked = page.waitForEvent('dialog');
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe('beforeunload');
  await (await asked).dismiss();
  await expect(page.getByLabel('Schedule')).toHaveValue('');

  await page.getByRole('button', { name: 'Save sweep' }).click();
  const replace = page
    .getByRole('dialog', { name: 'Replace nightly?' })
    .getByRole('button', { name: 'Replace' });
  await expect(replace).toBeVisible();
  expect(await sandbox.json('sweep', 'list')).toMatchObject([{ subject: 'bandwidth' }]);
  await replace.click();
  await expect(page.getByText('latency · 2 cells · no schedule')).toBeVisible();

  await page.getByRole('link', { name: 'Edit' }).click();
  await page.getByLabel('Runs').selectOption('a command');
  await page.getByLabel('It prints no table').check();
  await expect(page.getByLabel('Sweep file')).toHaveValue(/^measure: false$/m);
  await page.getByRole('link', { name: 'Sweeps' }).click();
  await page.getByRole('button', { name: 'Discard changes' }).click();
  await expect(page.getByRole('list', { name: 'Sweeps' })).toBeVisible();
});
