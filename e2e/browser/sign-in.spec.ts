import { expect, test } from './fixtures.ts';

test('the printed link signs in, and its token leaves the address', async ({ page, hub }) => {
  await page.goto(hub.link);
  await expect(page.getByRole('heading', { name: 'Watch your first job' })).toBeVisible();
  await expect(page.getByText('rankwatch watch -- mpirun -np 4 ./app')).toBeVisible();
  await expect(page).toHaveURL(`${hub.url}/`);

  await page.reload();
  await expect(page.getByRole('heading', { name: 'Runs' })).toBeVisible();
});

test('with no token the sign-in page shows, and takes a pasted link', async ({ page, hub }) => {
  await page.goto(`${hub.url}/runs/nosuchrun`);
  await expect(page.getByRole('heading', { name: 'Sign in to rankwatch' })).toBeVisible();

  await page.getByLabel('Token or sign-in link').fill('hunter2');
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('alert')).toContainText('not a token');

  await page.getByLabel('Token or sign-in link').fill(hub.link);
  await page.getByRole('button', { name: 'Sign in' }).click();
  await expect(page.getByRole('heading', { name: 'No such run' })).toBeVisible();
});

test('a link wins over the stored token, also in a page that is open', async ({ page, hub }) => {
  await page.goto(hub.link);
  await expect(page.getByRole('heading', { name: 'Runs' })).toBeVisible();

  await page.goto(`${hub.url}/#token=rw_unknown`);
  await expect(page.getByRole('alert')).toContainText('unknown or revoked');
  await expect(page).toHaveURL(`${hub.url}/`);

  await page.goto(hub.link);
  await expect(page.getByRole('heading', { name: 'Runs' })).toBeVisible();
});

test('signing out forgets the token', async ({ page, hub }) => {
  await page.goto(hub.link);
  await page.getByRole('button', { name: /^Account/ }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Sign in to rankwatch' })).toBeVisible();
});
