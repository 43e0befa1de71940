import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from './fixtures.ts';
import { cellsOfRank, download, openView, outcome, timeCursor, verdict } from './run-page.ts';

test('a run that was healthy and then stuck is dragged back in time, live and from its recording', async ({
  page,
  hub,
  sandbox,
  watchCase,
}) => {
  const then = page.getByRole('status', { name: 'Verdict then' });
  const state = cellsOfRank(page, 1).nth(1);
  await page.goto(hub.link);
  const watch = watchCase('ring_when_told.c', 3);
  await page.getByRole('table', { name: 'Live runs' }).getByRole('link').click();
  await expect(state).toHaveText('Running');
  const latestMs = async () => Number(await timeCursor(page).getAttribute('aria-valuemax'));
  const runningFromMs = await latestMs();
  await expect.poll(latestMs).toBeGreaterThan(runningFromMs + 2500);
  writeFileSync(join(sandbox.folder, 'hang'), '');
  await expect(verdict(page)).toContainText('Proven');

  await test.step('a drag moves every view, and leaves the verdict', async () => {
    await expect(await openView(page, 'Timeline')).toContainText('Deadlock');
    await openView(page, 'Calls');
    await expect(state).toHaveText('Waiting');
    const { x, y, width, height } = (await timeCursor(page).boundingBox())!;
    await page.mouse.move(x + width - 2, y + height / 2);
    await page.mouse.down();
    const firstMs = Number(await timeCursor(page).getAttribute('aria-valuemin'));
    const share = (runningFromMs + 2000 - firstMs) / ((await latestMs()) - firstMs);
    await page.mouse.move(x + width * share, y, { steps: 5 });
    await page.mouse.up();
    await expect(then).toContainText('Running, with no finding');
    await expect(state).toHaveText('Running');
    await expect(verdict(page)).toContainText('Stuck');
  });
  const { search } = new URL(page.url());

  await test.step('the keys move through time, and come back', async () => {
    const shown = await timeCursor(page).getAttribute('aria-valuenow');
    await page.keyboard.press('[');
    await expect(timeCursor(page)).not.toHaveAttribute('aria-valuenow', shown!);
    await page.keyboard.press(']');
    await expect(timeCursor(page)).toHaveAttribute('aria-valuenow', shown!);
    await page.keyboard.press('l');
    await expect(then).toBeHidden();
    await expect(state).toHaveText('Waiting');
  });

  await test.step('a recording made meanwhile shows the run as it was, and the same moment at the same address', async () => {
    writeFileSync(join(sandbox.folder, 'run.rankwatch'), (await download(page, 'Recording')).content);
    await watch.kill('SIGINT');
    const [, address, fragment] = await sandbox
      .rankwatch(['open', 'run.rankwatch', '--no-open'])
      .prints(/(http:\S+)(#\S+)/);
    await page.goto(`${address}${search}${fragment}`);
    await expect(then).toContainText('Running, with no finding');
    await expect(state).toHaveText('Running');
    await page.getByRole('button', { name: 'To the end' }).click();
    await expect(state).toHaveText('Waiting');
    await expect(page.getByText('a recording of a run that had not ended')).toBeVisible();
    await expect(outcome(page).locator('..')).toHaveText('Had not ended · 3 ranks on 1 host');
    await expect(verdict(page)).toContainText('Was stuck');
    await expect(await openView(page, 'Wait-for')).toContainText('in the cycle');
    await expect(page.getByRole('button', { name: 'Stop run' })).toBeHidden();
  });
});
