import { writeSlowdown } from '../support/osu-files.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';

test('a sweep is scheduled in the form, fires, and shows its result', async ({ page, hub }) => {
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Sweeps' }).click();
  await page.getByRole('link', { name: 'New sweep' }).click();
  const file =
    'name: race\nbenchmark: alltoall\ntransport: tcp\nsizes: 1\niterations: 5\ndrill: address-race\n';
  await page.getByLabel('Sweep file').fill(file);
  await page.getByLabel('Repeats').fill('many');
  await expect(page.getByText('line 7, repeats: "many" is not a whole number')).toBeVisible();
  await page.getByLabel('Repeats').fill('2');
  await page.getByRole('button', { name: 'Add an axis' }).click();
  await page.getByLabel('Axis 1', { exact: true }).fill('preconnect');
  await page.getByLabel('Values of axis 1').fill('false true');
  await page.getByLabel('Schedule').fill('*/3 * * * * *');
  await expect(page.getByText('2 cells, in 4 trials')).toBeVisible();
  await expect(page.getByText(/It next runs at/)).toBeVisible();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Save sweep' }).click();

  await expect(page.getByRole('region', { name: 'Status' })).toBeVisible();
  await page.getByRole('button', { name: 'Pause' }).click();
  await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible();
  await expect(page.getByRole('button', { name: 'Run now' })).toBeVisible();
  await expect(page.getByText(/fails 2 of 2 \(95% interval/)).toBeVisible();
  await expect(page.getByText(/It passes with preconnect=true/)).toBeVisible();
  await expectFitsPhone(page);
  await expectAccessible(page);
  const download = page.waitForEvent('download');
  await page.getByText('Download').click();
  await page.getByText('JUnit').click();
  expect((await download).suggestedFilename()).toMatch(/race-\w+\.xml$/);
  await page.getByRole('link', { name: 'Open the run' }).click();
  await expect(page.getByText(/had no valid address/).first()).toBeVisible();
});

test('a regression leads from the overview to its trend, and is accepted', async ({ page, hub, sandbox }) => {
  await sandbox.json('import', '--sweep', 'acceptance', ...writeSlowdown(sandbox.folder));
  await page.goto(hub.link);
  await expect(page.getByText(/latency is 30% slower at 8 B/)).toBeVisible();
  await page.getByRole('link', { name: 'acceptance' }).click();
  await expect(page.getByRole('figure').getByText('regression starts')).toBeVisible();

  await page.getByLabel('Against').selectOption({ index: 2 });
  await expect(page.getByRole('table')).toContainText('+0%');
  await page.getByLabel('Against').selectOption({ index: 14 });
  await expect(page.getByRole('table')).toContainText('+30%');
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Accept as baseline' }).click();
  await expect(page.getByRole('button', { name: 'Accept as baseline' })).toHaveCount(0);
  await expect(page.getByRole('region', { name: 'Status' }).getByText('Passed')).toBeVisible();
  await page.getByRole('link', { name: 'Sweeps' }).click();
  await expect(page.getByRole('link', { name: 'acceptance' })).toBeVisible();
  await expect(page.getByText('Slower')).toHaveCount(0);
  await expectAccessible(page);
});

test('a run that hangs is cancelled', async ({ page, hub }) => {
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Sweeps' }).click();
  await page.getByRole('link', { name: 'New sweep' }).click();
  await page
    .getByLabel('Sweep file')
    .fill(
      'name: stuck\nbenchmark: latency\ntransport: tcp\ndrill: size-boundary\nsizes: 1M\nstallAfter: 10m\n',
    );
  await page.getByRole('button', { name: 'Save sweep' }).click();
  await page.getByRole('button', { name: 'Run now' }).click();
  await expect(page.getByRole('progressbar')).toBeVisible();
  await expect(page.getByRole('link', { name: 'This trial' })).toBeVisible();
  await page.getByRole('button', { name: 'Cancel run' }).click();
  await expect(page.getByRole('region', { name: 'Status' })).toContainText('Cancelled');
});
