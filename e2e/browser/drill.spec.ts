import type { Page } from '@playwright/test';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { culprits, openView, outcome, stopRun, verdict } from './run-page.ts';

const handshake = (page: Page) => page.getByRole('region', { name: 'Handshake' });
const waits = (page: Page) => page.getByRole('region', { name: 'Wait-for' });

/** `shows` is what the page opens on, with no click. The newcomer below starts unregistered-progress. */
const DRILLS = [
  {
    name: 'unreachable-peer',
    kind: 'Peer unreachable',
    blamed: ['2'],
    where: handshake,
    shows: /connect-failed.*Rank 2 on.*connect-failed/,
  },
  {
    name: 'stuck-teardown',
    kind: 'Teardown stall',
    blamed: ['3'],
    where: (page: Page) => page.getByRole('region', { name: 'Connections', exact: true }),
    shows: /closed/i,
  },
  {
    name: 'address-race',
    kind: 'Address invalid',
    blamed: ['1'],
    where: handshake,
    shows: /address-invalid/,
  },
  {
    name: 'duplicate-handshake',
    kind: 'Handshake conflict',
    blamed: ['0', '2'],
    where: handshake,
    shows: /Rank 0 on/,
  },
  {
    name: 'size-boundary',
    kind: 'Transport stall',
    blamed: ['0', '1'],
    where: waits,
    shows: /Both ends are posted.*16 KiB/,
  },
];

for (const { name, kind, blamed, where, shows } of DRILLS) {
  test(`the drill ${name} is started from the page, and opens on its evidence`, async ({ page, hub }) => {
    await page.goto(`${hub.url}/launch#token=${hub.token}`);
    await page.getByRole('button', { name: `Start the drill ${name}` }).click();
    await expect(verdict(page)).toContainText(kind);
    await expect(culprits(page)).toHaveText(blamed);
    await expect(where(page)).toContainText(shows);
  });
}

test('a time drill opens on its Time view, which other benchmarks lack', async ({ page, hub }) => {
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'rank-slow' }).click();
  await expect(verdict(page)).toContainText('Rank slow');
  await expect(culprits(page)).toHaveText(['2']);
  await expect(page.getByRole('region', { name: 'Time', exact: true })).toContainText('Load balance');

  await page.goBack();
  await page.getByRole('link', { name: 'stuck-teardown' }).click();
  const views = page.getByRole('navigation', { name: 'Views' });
  await expect(views.getByRole('link', { name: /^Time/ })).toHaveText(['Timeline']);
});

test('a newcomer starts a drill, follows its evidence, cross-checks it and stops it', async ({
  page,
  context,
  hub,
}) => {
  await page.goto(hub.link);
  await expect(page.getByRole('button', { name: 'Start a drill' })).toBeEnabled();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Start a drill' }).click();
  await expect(verdict(page)).toContainText(/Progress missing.*Layer: library/);
  await expect(culprits(page)).toHaveText(['1']);
  await expect(page.getByRole('table', { name: /^Callbacks/ })).toContainText(
    /Rank 1Missing.*Rank 0Registered/,
  );

  await verdict(page)
    .getByRole('button', { name: /^Show \d+ more/ })
    .click();
  await verdict(page).getByRole('link', { name: 'Wait-for' }).first().click();
  await expect(waits(page)).toContainText('rw_receive');
  await verdict(page).getByRole('link', { name: 'Queues' }).click();
  const queues = page.getByRole('region', { name: 'Queues' }).getByRole('row', { name: /shm transport/ });
  await expect(queues).toHaveText([/^Rank 1.*Never polled/, /^Rank 0(?!.*polled)/]);

  const stacks = await openView(page, 'Stacks');
  await stacks.getByRole('button', { name: 'Take all stacks' }).click();
  await expect(stacks).toContainText(/2 of 2 ranks.*main \(main\.c:\d+\).*rw_cq_wait/);

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.getByRole('button', { name: 'Copy report' }).click();
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^# progress-missing.*\| shm progress \| no /s,
  );

  await page.getByRole('button', { name: 'Cross-check' }).click();
  await page.getByRole('button', { name: 'Start the cross-check' }).click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('pairs');
  await expect(outcome(page)).toHaveText('Finished');

  await page.goBack();
  await stopRun(page);
  await expect(outcome(page)).toContainText('Aborted');
});
