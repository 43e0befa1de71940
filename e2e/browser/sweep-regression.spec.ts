import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { SweepListing } from '@rankwatch/hub';
import { expectAccessible } from './accessibility.ts';
import { expect, test as base } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';

interface Post {
  event: string;
  url: string;
}

const test = base.extend<{ posts: Post[] }>({
  async posts({ sandbox }, provide) {
    const posts: Post[] = [];
    const receiver = createServer((request, response) => {
      void json(request).then((body) => response.end(() => posts.push(body as Post)));
    }).listen(0, '127.0.0.1');
    await once(receiver, 'listening');
    sandbox.env['RANKWATCH_WEBHOOK'] = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
    await provide(posts);
    receiver.close();
  },
});

const GOOD_RUNS = 10;
const SLOW_RUNS = 3;

test("a regression leads from its webhook's link through Accept to a green page", async ({
  page,
  sandbox,
  posts,
}) => {
  test.slow();
  const hub = await sandbox.up();
  const [file, table] = [join(sandbox.folder, 'sweep.yaml'), join(sandbox.folder, 'table.txt')];
  for (let night = 0; night < GOOD_RUNS + SLOW_RUNS; night++) {
    const [threshold, rate] = night < GOOD_RUNS ? ['8K', 8000] : ['1M', 4000];
    const jitter = (night % 3) - 1;
    writeFileSync(file, `name: nightly\ncommand: [cat, ${table}]\nenv: { UCX_RNDV_THRESH: ${threshold} }\n`);
    writeFileSync(
      table,
      `# OSU MPI Bandwidth Test v7.5\n# Size Bandwidth (MB/s)\n1024 ${900 + jitter}.00\n65536 ${rate + jitter}.00\n`,
    );
    await sandbox.rankwatch(['sweep', 'run', file]).exited;
  }
  await expect.poll(() => posts).toMatchObject([{ event: 'regression' }]);

  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Sweeps' }).click();
  const listed = page.getByRole('list', { name: 'Sweeps' });
  await expect(listed).toContainText(/Slower.*bandwidth is 50% lower at 64 KiB/);
  await expectFitsPhone(page);

  await page.goto(posts[0]!.url);
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  const [status, trend, matrix] = [region('Status'), region('Trend'), region('Matrix')];
  await expect(status).toContainText('Slower1 regression.');
  await expectFitsPhone(page);
  await expect(trend).toContainText('all · bandwidth · 64 KiB');
  await expect(trend.getByRole('figure').getByText('regression starts')).toBeInViewport();
  await expect(trend.getByText('4,000 MB/s, against a baseline of 8,000 (−50%).')).toBeInViewport();
  await expect(trend.getByText('UCX_RNDV_THRESH=8K → UCX_RNDV_THRESH=1M')).toBeInViewport();
  await expect(matrix.getByRole('link').and(page.locator('[data-hue=red]'))).toHaveText(['3,999 −50%']);
  await expect(matrix.getByText('Passed')).toHaveCount(0);
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Accept as baseline' }).click();
  await expect(status.getByText('Passed', { exact: true })).toHaveAttribute('data-hue', 'green');
  await expect(status).toContainText('Every trial passed, with no regression.');
  await expect(trend).toContainText(/No regression4,000 MB\/s was accepted as the baseline by /);
  await expect(trend.getByRole('figure').getByText('accepted level')).toBeVisible();
  await expect(matrix.getByRole('link')).toHaveText(['899 +0%', '3,999 +0%']);
  await expect(region('Regressions')).toHaveCount(0);

  await page.getByLabel('Run', { exact: true }).selectOption({ index: 5 });
  await expect(region('Latest run')).toContainText('Every trial passed, with no regression.');

  await page.getByRole('link', { name: 'Sweeps' }).click();
  await expect(listed).toContainText(/^Passed.*Every trial passed, with no regression\./);
  expect(await sandbox.json<SweepListing[]>('sweep', 'list')).toMatchObject([{ regressions: [] }]);
  expect(posts).toHaveLength(1);

  await page.goto(`${hub.url}/sweeps/nightly?run=6e6782413056`);
  await expect(page.getByText('the sweep nightly has no run 6e6782413056')).toBeVisible();
});
