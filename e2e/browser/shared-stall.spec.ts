import { join } from 'node:path';
import { packRanks } from '@rankwatch/core';
import { createHub, serveHub } from '@rankwatch/hub';
import { logTo } from '../../apps/hub/src/testing/log.ts';
import { finding } from '../../apps/hub/src/testing/samples.ts';
import { TestJob } from '../../apps/hub/src/testing/site-jobs.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';

const LONG_NAME = 'ocean_model_with_sea_ice_and_biogeochemistry';

test('200 made-up jobs that hang on one mount are one sentence, above the job that has deadlocked', async ({
  page,
}) => {
  const hub = await createHub({ dataFolder: null, log: logTo() });
  const server = await serveHub(hub, { port: 0, webFolder: join(import.meta.dirname, '../../dist/web') });
  const [startedAt, stoppedAt] = [Date.now() - 3_600_000, Date.now() - 270_000];
  const mount = { point: '/scratch', type: 'lustre', source: '10.0.0.1@o2ib:/scratch' };
  const silent = finding({
    kind: 'host-silent',
    certainty: 'suspected',
    culprits: packRanks([0]),
    openedAt: Date.now(),
  });
  for (let id = 0; id <= 206; id++) {
    const hosts = [1, 2, 3, 4, 5].map((host) => `n${5 * id + host}`);
    const job = new TestJob(`madeup${id}`, {
      id: `${id}`,
      owner: `user${id % 90}`,
      hosts,
      cores: 320,
      startedAt,
    });
    if (id < 200) job.block(stoppedAt, mount);
    else job.move('0', stoppedAt).apply(id < 206 ? silent : finding());
    // A tick would diagnose the made-up ranks, and withdraw the findings.
    hub.runs.open(job.run).tick = () => {};
  }
  await page.goto(`${server.url}/#token=${await hub.store.tokens.create({ person: 'eve', role: 'viewer' })}`);
  const stalls = page.getByRole('region', { name: 'Stuck together' });
  const rows = page.getByRole('table', { name: 'Stuck runs' }).getByRole('rowheader');

  await expect(stalls.getByRole('heading')).toHaveText([
    '200 jobs of 90 owners are blocked on /scratch (lustre, from 10.0.0.1@o2ib:/scratch).',
    /^6 jobs of 6 owners have had no report from 6 hosts/,
  ]);
  await expect(stalls).toContainText('64,000 cores have idled for 4 min or more.');
  await expect(rows).toHaveText([/wait for each other/]);
  await expect(page).toHaveTitle(/^207 stuck/);
  await expectAccessible(page);

  await test.step('a job that gets stuck under the pointer is named at once, and moves no row', async () => {
    const hosts = Array.from({ length: 40 }, (_, index) => `n${1031 + 2 * index}`);
    const open = (id: string, program: string, changes = {}): void => {
      const job = new TestJob(id, { program, hosts, cores: 4096, startedAt });
      hub.runs.open(job.move('0', stoppedAt).apply(finding(changes)).run).tick = () => {};
    };
    await rows.hover();
    open('late01', LONG_NAME);
    open('late02', 'slow', { kind: 'rank-busy', certainty: 'suspected', summary: 'It may be slow work.' });
    await expect(page.getByRole('status', { name: 'Changes' }).getByRole('link')).toHaveText([
      new RegExp(`^Stuck ${LONG_NAME}`),
      /^Suspect slow/,
    ]);
    await expect(rows).toHaveCount(1);
    await page.mouse.move(0, 0);
    await expect(rows).toHaveCount(2);
    await expect(page.getByRole('table', { name: 'Suspect runs' }).getByRole('link')).toHaveText(['slow']);
    await expect(page).toHaveTitle(/^208 stuck, 1 suspect/);
  });

  await test.step('names and hosts are whole at every width', async () => {
    for (const width of [390, 1024, 1220, 1440]) {
      await page.setViewportSize({ width, height: 1000 });
      for (const text of [LONG_NAME, /^On n\[1031,.*1109\]/]) {
        const cutOff = await rows
          .first()
          .getByText(text)
          .evaluate((each) => each.scrollWidth - each.clientWidth);
        expect(cutOff).toBe(0);
      }
    }
  });

  await test.step('a filter says what it hides', async () => {
    await page.getByRole('searchbox').fill('suspect slow');
    await expect(page.getByText('Hidden by these filters: 208 stuck.')).toBeVisible();
    await page.getByRole('link', { name: 'Clear the filters' }).click();
  });

  await stalls.getByRole('link', { name: 'List these 200 jobs' }).click();
  await expect(rows).toHaveCount(100);
  await server.close();
  await hub.close();
});
