import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { openStuckRun, openView } from './run-page.ts';

test('the printed link signs in, and its token leaves the address', async ({ page, hub }) => {
  await page.goto(hub.link);
  await expect(page.getByRole('heading', { name: 'Watch your first job' })).toBeVisible();
  await expect(page.getByText('rankwatch watch -- mpirun -np 4 ./app')).toBeVisible();
  await expect(page).toHaveURL(`${hub.url}/`);

  await page.reload();
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
});

test('with no token the sign-in page shows, and takes a pasted link', async ({ page, hub }) => {
  await page.goto(`${hub.url}/runs/nosuchrun`);
  await expect(page.getByRole('heading', { name: 'Sign in to rankwatch' })).toBeVisible();

  await page.getByLabel('Token or sign-in link').fill('hunter2');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('alert')).toContainText('not a token');
  await expectAccessible(page);

  await page.getByLabel('Token or sign-in link').fill(hub.link);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('heading', { name: 'No such run' })).toBeVisible();
});

test('a link wins over the stored token, also in a page that is open', async ({ page, hub }) => {
  await page.goto(hub.link);
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();

  await page.goto(`${hub.url}/#token=rw_unknown`);
  await expect(page.getByRole('alert')).toContainText('or revoked');
  await expect(page).toHaveURL(`${hub.url}/`);

  await page.goto(hub.link);
  await expect(page.getByRole('heading', { name: 'Overview' })).toBeVisible();
});

test('signing out forgets the token', async ({ page, hub }) => {
  await page.goto(hub.link);
  await page.getByRole('button', { name: /^Account/ }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Sign in to rankwatch' })).toBeVisible();
});

test('a viewer sees a stuck run and its notes, and is offered nothing that acts', async ({
  page,
  hub,
  sandbox,
  watchCase,
}) => {
  watchCase('tag_mismatch.c', 4);
  await page.goto(hub.link);
  await openStuckRun(page);
  const note = '<b>Ada</b> is told.\nLeave it running.';
  await page.keyboard.press('n');
  await page.getByRole('textbox', { name: 'Note' }).fill(note);
  await expectAccessible(page);
  await page.getByRole('dialog').getByRole('button', { name: 'Add note' }).click();
  await expect(page.getByRole('dialog')).toBeHidden();

  await sandbox.json('token', 'create', 'vera', '--role', 'viewer', '--file', 'vera.token');
  await page.getByRole('button', { name: /^Account/ }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page
    .getByLabel('Token or sign-in link')
    .fill(readFileSync(join(sandbox.folder, 'vera.token'), 'utf8'));
  await page.getByRole('button', { name: 'Sign in' }).click();

  await expect(page.getByRole('region', { name: 'Notes' })).toContainText(note);
  await expect(await openView(page, 'Stacks')).toContainText('main');
  await expect(page.getByRole('button', { name: /Stop run|Add note|Take all stacks/ })).toHaveCount(0);
  await expect(page.getByRole('link', { name: 'Launch' })).toHaveCount(0);
  await page.getByRole('button', { name: 'Cross-check' }).click();
  await expect(page.getByRole('dialog')).toContainText(/Only operators.*rankwatch bench pairs/);
  await expect(page.getByRole('button', { name: 'Start the cross-check' })).toHaveCount(0);
});
