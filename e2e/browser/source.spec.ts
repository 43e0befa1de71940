import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Locator, Page } from '@playwright/test';
import { casesFolder, launch, mpich } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { verdict } from './run-page.ts';

const LINE = 'MPI_Bcast(input, sizeof input';
const placesOn = (page: Page): Locator => page.getByRole('region', { name: 'Source' }).getByRole('figure');
const markedOn = (page: Page): Locator => placesOn(page).locator('[aria-current]');

/** From a copy of the source, which the test may change. */
function buildJob(sandbox: Sandbox): { job: string[]; source: string } {
  requireTools((reason) => test.skip(true, reason), ...mpich.tools, 'eu-stack');
  const source = join(sandbox.folder, 'app.c');
  copyFileSync(join(casesFolder, 'fifo_block.c'), source);
  execFileSync(mpich.mpicc, ['-g', 'app.c', '-o', 'app'], { cwd: sandbox.folder });
  return { job: launch(mpich, 2, './app'), source };
}

test("on a shared hub, the owner sees each camp's lines and an operator does not", async ({
  page,
  hub,
  sandbox,
}) => {
  const { job, source } = buildJob(sandbox);
  await sandbox.json('token', 'create', 'ada', '--role', 'user', '--file', 'ada.token');
  const token = readFileSync(join(sandbox.folder, 'ada.token'), 'utf8').trim();
  const options = ['--stall-after', '1s', '--hub', hub.url, '--save', 'run.rankwatch'];
  const watch = sandbox.startWatch(job, options, { RANKWATCH_TOKEN: token });
  const address = await until('the address', () => /dashboard: (\S+)/.exec(watch.stderr)?.[1]);

  await page.goto(`${address}#token=${hub.token}`);
  await expect(page.getByText('Source lines are shown only to the run’s owner, ada.')).toBeVisible();
  await expect(placesOn(page)).toHaveCount(0);

  await page.goto(`${address}#token=${token}`);
  await expect(markedOn(page)).toContainText(['read(fd, input', LINE]);
  await expect(placesOn(page)).toContainText([/^Rank 0mainapp\.c:\d+/, /^Rank 1mainapp\.c:\d+/]);
  const [left, right] = await Promise.all([0, 1].map((index) => placesOn(page).nth(index).boundingBox()));
  expect(right?.y).toBe(left?.y);
  await expectAccessible(page);

  await watch.kill('SIGTERM');
  rmSync(source);
  await page.reload();
  await expect(markedOn(page)).toHaveCount(2);
  expect(readFileSync(sandbox.reportFile, 'utf8')).not.toContain(LINE);
  expect(gunzipSync(readFileSync(join(sandbox.folder, 'run.rankwatch'))).toString()).not.toContain(LINE);
});

test('a recording has source if that was asked for, and says when it is newer than the program', async ({
  page,
  sandbox,
}) => {
  const { job, source } = buildJob(sandbox);
  utimesSync(source, new Date(), new Date(Date.now() + 60_000));
  const options = ['--stall-after', '1s', '--abort-on', 'any', '--with-source', '--save', 'run.rankwatch'];
  const { report } = await sandbox.watch(job, options);
  expect(JSON.stringify(report.source)).toContain(LINE);

  const [link] = await sandbox.rankwatch(['open', 'run.rankwatch', '--no-open']).prints(/http:\S+/);
  await page.goto(link);
  await expect(verdict(page)).toBeVisible();
  await expect(markedOn(page).last()).toContainText(LINE);
  await expect(placesOn(page).last()).toContainText('The file is newer than the program');
});
