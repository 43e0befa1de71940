import { join } from 'node:path';
import { packRanks } from '@rankwatch/core';
import { createHub, serveHub } from '@rankwatch/hub';
import { logTo } from '../../apps/hub/src/testing/log.ts';
import { finding } from '../../apps/hub/src/testing/samples.ts';
import { TestJob } from '../../apps/hub/src/testing/site-jobs.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';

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

  await stalls.getByRole('link', { name: 'List these 200 jobs' }).click();
  await expect(rows).toHaveCount(100);
  await server.close();
  await hub.close();
});
