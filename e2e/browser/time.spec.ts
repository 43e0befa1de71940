import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';
import { cellsOfRank, download, openView, outcome, timeCursor, verdict } from './run-page.ts';

test('a run that was healthy and then stuck is dragged back in time, live and from its recording', async ({
  page,
  hub,
  sandbox,
  watchCase,
}) => {
  const then = page.getByRole('status', { name: 'Verdict then' });
  const state = cellsOfRank(page, 1).nth(1);
  const stack = page.getByRole('complementary').getByRole('region', { name: 'Stack' });
  await page.goto(hub.link);
  const watch = watchCase('ring_when_told.c', 3, { watch: ['--save', 'saved.rankwatch'] });
  await page.getByRole('table', { name: 'Live runs' }).getByRole('link').click();
  await expect(state).toHaveText('Running');
  await expect(cellsOfRank(page, 1)).toContainText(['ring_when_told.c:17']);
  await page.keyboard.press('j');
  await stack.getByRole('button', { name: 'Take stack' }).click();
  await expect(stack).toContainText(/main \(ring_when_told\.c:(1\d|22)\)/);
  await page.keyboard.press('Escape');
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
    await expect(cellsOfRank(page, 1)).toContainText([/MPI_Allreduce/, 'ring_when_told.c:17']);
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

  await test.step('before the hang, `c` opens a culprit as it was, and evidence leads to the present', async () => {
    await page.goto(new URL(search, page.url()).href);
    await expect(then).toBeVisible();
    await page.keyboard.press('c');
    await expect(page.getByRole('complementary', { name: 'Rank 0 details' })).toContainText('Running');
    await expect(stack).toContainText(/main \(ring_when_told\.c:(1\d|22)\)/);
    await page.keyboard.press('Escape');
    await verdict(page).getByRole('link', { name: 'Wait-for' }).first().click();
    await expect(page.getByRole('region', { name: 'Wait-for' })).toContainText('in the cycle');
    await expect(then).toBeHidden();
  });

  await test.step('two stacks tell the loop from the wait, and the address keeps the choice', async () => {
    await (await openView(page, 'Stacks')).getByRole('link', { name: 'Compare two of rank 0' }).click();
    await expect(stack).toContainText(/differ, so the rank ran\. The rank entered or left an MPI call/);
    await expect(stack.getByRole('group', { name: /^Only in the later/ })).toContainText(
      /ring_when_told\.c:25.*MPI_Recv/,
    );
    await stack.getByRole('button', { name: 'Take another' }).click();
    await stack.getByRole('combobox', { name: 'Compare with' }).selectOption({ index: 2 });
    await page.reload();
    await expect(stack).toContainText(/are at the same place\. No MPI call was seen/);
    await expect(stack.getByRole('group')).toHaveText([/^In both.*MPI_Recv/]);
  });
  const comparison = new URL(page.url()).search;

  await test.step('a note reaches the file of --save', async () => {
    await page.getByRole('button', { name: 'Add note' }).click();
    await page.getByRole('textbox', { name: 'Note' }).fill('Ada is told.');
    await page.getByRole('dialog').getByRole('button', { name: 'Add note' }).click();
    const saved = () => gunzipSync(readFileSync(join(sandbox.folder, 'saved.rankwatch'))).toString();
    await expect.poll(saved).toContain('Ada is told.');
    await page.getByRole('complementary').getByRole('button', { name: 'Close' }).click();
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
    await page.goto(`${address}${comparison}`);
    await expect(stack).toContainText('are at the same place');
    await expectAccessible(page);
    await expectFitsPhone(page);
  });
});
