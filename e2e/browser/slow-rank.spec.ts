import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { culprits, download, timeCursor, verdict } from './run-page.ts';

test('the straggler of a slow job is read from the page, live, in the past and from its recording', async ({
  page,
  hub,
  sandbox,
  watchCase,
}) => {
  const view = page.getByRole('region', { name: 'Time', exact: true });
  const rows = view.getByRole('table', { name: 'Time by rank' }).locator('tbody tr');
  const colors = page.getByRole('group', { name: 'Colour the map by' });
  const legend = page.getByRole('list', { name: 'Legend', exact: true });
  const map = page.getByRole('application', { name: 'Rank map' });
  const usefulShares = async () =>
    (await rows.locator('td:nth-of-type(1)').allTextContents()).map((text) => Number(/\d+/.exec(text)));

  async function expectStraggler(): Promise<void> {
    await expect(rows.first().getByRole('link')).toHaveAccessibleName('Rank 2, named by an advisory');
    await expect(async () => {
      const [slow = 0, ...others] = await usefulShares();
      expect(others).toHaveLength(3);
      expect(slow).toBeGreaterThan(1.8 * Math.max(...others));
    }).toPass();
  }

  await page.goto(hub.link);
  // Start-up is known only of ranks that the agent finds before MPI_Init returns.
  const hold = join(sandbox.folder, 'hold');
  writeFileSync(hold, '');
  const watch = watchCase('applications/slow_rank.c', 4);
  await page.getByRole('table', { name: 'Live runs' }).getByRole('link').click();
  await expect(map).toBeVisible();
  rmSync(hold);

  await test.step('the page turns to the Time view, and to useful time on the map', async () => {
    await expect(verdict(page)).toContainText(/Rank slow.*Rank 2 .*the other 3 ranks wait/, {
      timeout: 60_000,
    });
    await expect(culprits(page)).toHaveText(['2']);
    await expectStraggler();
    await expect(view.getByRole('button', { pressed: true })).toHaveText('Last seconds');
    await expect(colors.getByRole('button', { pressed: true })).toHaveText('Useful time');
  });
  writeFileSync(join(sandbox.folder, 'stop'), '');
  expect(await watch.exited).toBe(0);

  await test.step('an ended step shows the whole of its time', async () => {
    await expect(view.getByRole('button', { pressed: true })).toHaveText('Whole step');
    await expectStraggler();
    await expect(view.getByRole('list', { name: 'Efficiency' }).getByRole('listitem')).toHaveText([
      /^Parallel efficiency\d+% .*\d+–\d+%/,
      /^Load balance[456]\d% /,
      /^Communication efficiency>?\d+% /,
    ]);
    await expect(view.getByRole('list', { name: 'Cost' })).toContainText(/core-hours.*start-up \d/);
    await expect(view.getByRole('table', { name: 'Waiting by place' })).toContainText(
      /MPI_Allreduceslow_rank\.c:\d+/,
    );
    await expect(view.getByRole('img', { name: /^Calls a second over time/ })).toBeVisible();
    await expect(timeCursor(page)).toContainText('Rank slow: found after');
  });

  await test.step('the map and the drawer give a rank its own time', async () => {
    await map.focus();
    await expect(map).toHaveAccessibleDescription(/^Rank 2 on .*, named by an advisory$/);
    await page.keyboard.press('m');
    await expect(legend).not.toContainText('Useful 0%');
    await colors.getByRole('button', { name: 'Useful time' }).click();
    await expect(page).toHaveURL(/color=useful/);
    await expect(legend).toContainText('Useful 0%');
    await rows.first().getByRole('link').press('Enter');
    await expect(page.getByRole('region', { name: 'Time of rank 2' })).toContainText(
      /Useful>?\d+%, against a median of \d+%.*Memory\d+ MiB/,
    );
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  });

  await test.step('the recording shows the same, and follows the time cursor', async () => {
    writeFileSync(join(sandbox.folder, 'run.rankwatch'), (await download(page, 'Recording')).content);
    const [link] = await sandbox.rankwatch(['open', 'run.rankwatch', '--no-open']).prints(/http:\S+#\S+/);
    await page.goto(link);
    await expectStraggler();
    await timeCursor(page).press('Home');
    await expect(view).toContainText('No time had been measured');
    await expect(legend).toContainText('Not measured');

    // The last moment before the advisory opened.
    const opened = (await timeCursor(page).locator('.advisory-spans li').first().boundingBox())!;
    await page.mouse.click(opened.x - 3, opened.y + 12);
    await expect(view).toContainText(/The \d+ s up to/);
    await expect(rows.first().getByRole('link')).toHaveAccessibleName('Rank 2, outlier');
    await expect(legend).not.toContainText('Named by an advisory');
    await map.press('Home');
    await expect(map).toHaveAccessibleDescription(/^Rank 0 on .*: useful \d+% of the time$/);
  });
});
