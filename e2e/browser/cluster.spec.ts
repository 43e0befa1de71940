import { join } from 'node:path';
import { packRanks } from '@rankwatch/core';
import { createHub, serveHub } from '@rankwatch/hub';
import { logTo } from '../../apps/hub/src/testing/log.ts';
import { finding } from '../../apps/hub/src/testing/samples.ts';
import { TestJob } from '../../apps/hub/src/testing/site-jobs.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test as base } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';

/** A site of 10,000 hosts, with made-up jobs. It gives a viewer's link to the dashboard. */
const test = base.extend<{ link: string }>({
  async link({}, provide) {
    const hub = await createHub({ dataFolder: null, log: logTo() });
    const server = await serveHub(hub, { port: 0, webFolder: join(import.meta.dirname, '../../dist/web') });
    const startedAt = Date.now() - 270_000;
    const hosts = Array.from({ length: 10_000 }, (_, index) => `n${index + 1}`);
    const fault = finding({
      kind: 'peer-unreachable',
      layer: 'network',
      culprits: packRanks([0]),
      openedAt: Date.now(),
    });
    const stuck = [
      new TestJob('large1', { id: '41', hosts: ['n7007'], cores: 512, account: 'chem', startedAt }),
      new TestJob('small1', {
        id: '42',
        owner: 'bob',
        program: '<b>wrf',
        hosts: ['n7007'],
        cores: 8,
        startedAt: startedAt + 1,
      }),
    ].map((job) => job.move('0', startedAt + 1).apply(fault));
    const healthy = new TestJob('fine01', {
      id: '43',
      owner: 'cy',
      program: 'fine',
      hosts,
      startedAt: startedAt + 2,
    });
    healthy.move().sample(260_000, 0.25);
    for (const owner of ['ada', 'bob', 'cy']) {
      const slow = new TestJob(`slow${owner}`, {
        owner,
        program: 'slow',
        hosts: ['n1', 'n9'],
        startedAt: 1 + startedAt,
      });
      hub.usage.tick([
        slow
          .sample(260_000, 0.6)
          .advise()
          .advise({ id: 2, kind: 'link-slow', hosts: ['n8'] })
          .end().run,
      ]);
    }
    // A tick would diagnose the made-up ranks, and withdraw the findings.
    for (const { run } of [...stuck, healthy]) hub.runs.open(run).tick = () => {};
    await provide(`${server.url}/#token=${await hub.store.tokens.create({ person: 'eve', role: 'viewer' })}`);
    await server.close();
    await hub.close();
  },
});

test('one stuck host in 10,000 leads to its jobs, and the usage to a command that drains it', async ({
  page,
  link,
}) => {
  await page.goto(link);
  const [hosts, map] = [
    page.getByRole('region', { name: 'Hosts' }),
    page.getByRole('application', { name: 'Host map' }),
  ];
  const names = page.getByRole('table').getByRole('link');
  await expect(hosts.getByRole('listitem')).toHaveText(['Stuck 1', 'Healthy 9,999']);
  await expect(names).toHaveText(['melt', '<b>wrf', 'fine']);
  await expect(page.getByRole('row', { name: 'melt' })).toContainText(/512 cores have idled for 4 min/);
  await expect(page.getByRole('row', { name: 'melt' }).getByRole('cell', { name: 'unknown' })).toBeVisible();
  await expect(page.getByRole('row', { name: 'fine' }).getByRole('cell', { name: '75%' })).toBeVisible();
  await expectFitsPhone(page);
  await expectAccessible(page);

  await map.focus();
  await expect(hosts).toContainText('n7007: stuck. Job 41 (ada, melt): stuck. Job 42 (bob, <b>wrf): stuck.');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Enter');
  await expect(names).toHaveText(['fine']);
  await map.click({ position: { x: 9, y: 9 } });
  await expect(page).toHaveURL(/\?host=n1$/);

  await page.getByRole('combobox', { name: 'Host' }).clear();
  await page.getByRole('combobox', { name: 'Account' }).fill('chem');
  await page.getByRole('combobox', { name: 'Time' }).selectOption('Last hour');
  await page.reload();
  await expect(names).toHaveText(['melt']);
  await expect(hosts.getByRole('listitem')).toHaveText(['Stuck 1', 'No matching job 9,999']);

  await page.getByRole('link', { name: 'Usage' }).click();
  await expect(page.getByRole('region', { name: 'Hangs by application' }).getByRole('rowheader')).toHaveText([
    'melt',
    '<b>wrf',
  ]);
  await expect(page.getByText('scontrol update NodeName=n7007 State=DRAIN')).toBeVisible();
  await expect(
    page.getByRole('region', { name: 'Applications that wait most' }).getByRole('row'),
  ).toContainText([/slow\s*60%/, /fine\s*25%/]);
  await expect(page.getByRole('region', { name: 'Jobs that wait most' }).getByRole('link')).toHaveCount(4);
  await expect(page.getByText('n8 was slow in 3 unrelated jobs (link-slow)')).toBeVisible();
  await expect(page.getByText('n9 held all the slow ranks of 3 unrelated jobs')).toBeVisible();
  await expect(page.getByText('No scheduler has listed a job')).toBeVisible();
  await expectFitsPhone(page);
  await expectAccessible(page);
});
