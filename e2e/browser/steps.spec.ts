import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';
import { cellsOfRank, culprits, download, openView, timeCursor, verdict } from './run-page.ts';

test('a script that crashes, runs well and then hangs is shown step by step', async ({
  page,
  hub,
  sandbox,
}, testInfo) => {
  requireTools((reason) => testInfo.skip(true, reason), ...openMpi.tools);
  const step = (file: string, ranks: number) =>
    launch(openMpi, ranks, compileCase(openMpi, file, sandbox.folder)).join(' ');
  const script = [step('segfault.c', 4), step('ok_send_in_finalize.c', 2), step('ring_when_told.c', 3)];
  const rows = page.getByRole('table', { name: 'Steps' }).locator('tbody tr');
  const ranksOf = (id: number) => page.getByRole('region', { name: `Ranks of step ${id}` });
  const drawer = page.getByRole('complementary');
  sandbox.startWatch(['sh', '-c', script.join('; ')]);
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'sh', exact: true }).click();

  await test.step('it opens on the crash, and a chosen rank stays in its step when another hangs', async () => {
    await expect(rows).toHaveText([/segfault4 of 4Failed/, /2 of 2FinishedHealthy/, /3 of 3RunningHealthy/]);
    await culprits(page).click();
    await expect(page).toHaveURL(/\?step=0&rank=2$/);
    writeFileSync(join(sandbox.folder, 'hang'), '');
    await expect(verdict(page)).toContainText(/Proven.*Step 2:/);
    await expect(drawer).toContainText(/Rank 2of step 0.*Died/);
    await expect(ranksOf(0)).toBeVisible();
    await expectAccessible(page);
    await expectFitsPhone(page);
  });

  await test.step('a healthy step has no culprit, and the trace is of the step on show', async () => {
    await page.keyboard.press('.');
    await expect(page).toHaveURL(/\?step=1$/);
    await expect(cellsOfRank(page, 1).nth(1)).toHaveText('Finished');
    await expect(ranksOf(1)).not.toContainText('Culprit');
    await page.keyboard.press('c');
    await expect(page.getByRole('button', { name: 'Cross-check' })).toBeHidden();
    const trace = await download(page, 'Trace');
    expect(trace.name).toMatch(/\.step-1\.trace\.json$/);
    expect(trace.content.toString()).not.toContain('deadlock');
    await expect(drawer).toBeHidden();
  });

  await test.step("a finding's links lead to its own step, whose axis starts when it did", async () => {
    await culprits(page).first().click();
    await expect(drawer).toContainText(/of step 2Culprit.*Waiting/);
    expect(Number(await timeCursor(page).getAttribute('aria-valuemin'))).toBeGreaterThan(500);
    await expect(await openView(page, 'Timeline')).not.toContainText('Rank died');
    await page.getByRole('link', { name: 'Step 0' }).click();
    await expect(ranksOf(0)).toBeVisible();
    await page.keyboard.press('s');
    await expect(ranksOf(2)).toBeVisible();
    await expect(page).not.toHaveURL(/step=/);
  });
});
