import { expect, test } from './fixtures.ts';
import { cellsOfRank, culprits, openStuckRun, openView, outcome, timeCursor } from './run-page.ts';

test('the page heals when the hub restarts, and the finding is still there', async ({
  page,
  hub,
  sandbox,
  watchCase,
}) => {
  const port = Number(new URL(hub.url).port);
  let running = hub;
  const banner = page.getByRole('alert').filter({ hasText: 'Disconnected' });
  await page.goto(hub.link);
  const watch = watchCase('send_send_eager.c', 4);
  await openStuckRun(page);
  await openView(page, 'Calls');
  await expect(cellsOfRank(page, 1).last()).toHaveText(/ s$/);

  await test.step('while the run is live', async () => {
    await running.command.kill('SIGTERM');
    await expect(banner).toBeVisible();
    await expect(page).toHaveTitle(/^Disconnected/);
    const waited = cellsOfRank(page, 1).last();
    const waitedBefore = await waited.innerText();

    running = await sandbox.up(port);
    await expect(banner).toBeHidden();
    await expect(waited).not.toHaveText(waitedBefore);
    await expect(waited).toHaveText(/^[\d.]+ s$/);
    await expect(outcome(page)).toHaveText('Running');
    await expect(culprits(page)).toHaveText(['1', '2']);
  });

  await test.step('after it has ended, when only the store knows of it', async () => {
    await watch.kill('SIGINT');
    await expect(outcome(page)).toContainText('Aborted');
    await running.command.kill('SIGTERM');
    await sandbox.up(port);
    await page.goto(hub.url);
    await page.getByRole('table', { name: 'Recent runs' }).getByRole('link').click();
    await expect(culprits(page)).toHaveText(['1', '2']);
    await timeCursor(page).press('Home');
    await expect(page.getByRole('status', { name: 'Verdict then' })).not.toContainText('wait for each other');
  });
});
