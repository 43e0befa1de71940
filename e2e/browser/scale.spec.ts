import { SimulatedJob } from '../support/simulated-job.ts';
import { expectAccessible } from './accessibility.ts';
import { chromiumOptions } from './chromium.ts';
import { expect, test as base } from './fixtures.ts';
import { culprits, openView, verdict } from './run-page.ts';

const test = base.extend<{ run: SimulatedJob }>({
  async run({ hub }, provide) {
    const run = await new SimulatedJob({ hub, hosts: 64, ranksPerHost: 64 }).start();
    await provide(run);
    run.close();
  },
});

test.use({ launchOptions: chromiumOptions({ isWhole: true }) });

test('of 4,096 simulated ranks, the first screen says which, where, why and what to do', async ({
  page,
  hub,
  run,
}) => {
  run.deadlock(1337, 2900);
  await page.goto(`${hub.url}/runs/${run.meta.id}#token=${hub.token}`);
  const answers = [
    culprits(page).first(),
    ...['n021, n046', 'wait for each other', 'Post the receives'].map((text) =>
      verdict(page).getByText(text),
    ),
  ];
  await expect(culprits(page)).toHaveText(['1337', '2900']);

  for (const [width, height] of [
    [390, 844],
    [1024, 768],
    [1440, 900],
  ] as const) {
    await page.setViewportSize({ width, height });
    for (const answer of answers) await expect(answer).toBeInViewport({ ratio: 1 });
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth))
      .toBeLessThanOrEqual(width);
  }
  await expect(page.getByRole('list', { name: 'Groups of ranks' }).getByRole('link')).toHaveCount(5);
  await expectAccessible(page);

  await test.step('the keys reach the culprits, any rank and every view', async () => {
    const drawer = page.getByRole('complementary');
    for (const [key, rank] of [
      ['c', 1337],
      ['c', 2900],
      ['j', 2901],
    ] as const) {
      await page.keyboard.press(key);
      await expect(drawer).toHaveAccessibleName(`Rank ${rank} details`);
    }
    await expect(drawer).toContainText(/MPI_Recv.*from rank 2900/);
    await page.keyboard.press('/');
    await page.keyboard.type('4095\n');
    await expect(drawer).toContainText('on n064');
    await page.keyboard.press('Escape');
    await page.getByRole('application', { name: 'Rank map' }).focus();
    await page.keyboard.press('m');
    await expect(page.getByRole('list', { name: 'Legend', exact: true })).toContainText('Waited 0 s');
    await page.keyboard.press('3');
    await expect(page.getByRole('region', { name: 'Timeline' }).getByRole('link')).toHaveCount(18);
    await page.keyboard.press('?');
    await expect(page.getByRole('dialog', { name: 'Keys' })).toContainText('Open the next culprit');
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  });

  await expect(await openView(page, 'Connections')).toContainText('8 of 64 hosts');
  await expect(await openView(page, 'Queues')).toContainText('not observable');
});

test("a new finding shows in the tab's title and as a notification, on any page", async ({
  page,
  context,
  hub,
  run,
}) => {
  await context.grantPermissions(['notifications']);
  await page.addInitScript(() => {
    const shown: string[] = [];
    // Passes them on to the browser, which does not say what it has shown.
    window.Notification = new Proxy(Notification, {
      construct(target, [title, options]: [string, NotificationOptions]) {
        shown.push(`${title}\n${options.body}`);
        return new target(title, options);
      },
    });
    Object.assign(window, { shown });
  });
  await page.goto(`${hub.url}/fleet#token=${hub.token}`);
  const bell = page.getByRole('button', { name: 'Notify me' });
  await bell.click();
  await expect(bell).toHaveAttribute('aria-pressed', 'true');
  await expectAccessible(page);

  run.deadlock(1, 2000);
  await expect(page).toHaveTitle(/^\(1 new\) Fleet/);
  expect(await page.evaluate('shown')).toEqual([
    expect.stringMatching(/^Stuck: simulated solver\nRanks 1 and 2000/),
  ]);
  await page.keyboard.press('o');
  await expect(page).toHaveTitle(/^1 stuck/);
});
