import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page, WebSocketRoute } from '@playwright/test';
import { expect, test } from './fixtures.ts';
import { timeCursor, verdict } from './run-page.ts';

interface Subscription {
  path: string;
  input?: { id?: string; step?: string };
}

/** Stands between the page and its hub, to list the page's subscriptions and to withhold their answers. */
async function proxySocket(page: Page) {
  const proxy = { subscriptions: [] as Subscription[], sockets: [] as WebSocketRoute[], isMuted: false };
  await page.routeWebSocket(/\/trpc/, (socket) => {
    const server = socket.connectToServer();
    proxy.sockets.push(socket);
    socket.onMessage((message) => {
      server.send(message);
      if (/^P[IO]NG$/.test(String(message))) return;
      for (const { method, params } of [JSON.parse(String(message))].flat())
        if (method === 'subscription') proxy.subscriptions.push(params);
    });
    server.onMessage((message) => proxy.isMuted || socket.send(message));
  });
  return proxy;
}

test('the last view is shown at once, but never for another run or token', async ({ page, hub, sandbox }) => {
  const proxy = await proxySocket(page);
  const examples = page.getByRole('region', { name: 'Open a recorded incident' }).getByRole('link');
  await page.goto(hub.link);
  await examples.first().click();
  await expect(verdict(page)).toBeVisible();

  proxy.isMuted = true;
  await page.goBack();
  await examples.last().click();
  await expect(page.getByText('Loading the run')).toBeAttached();
  await page.goBack();
  await examples.first().click();
  await expect(verdict(page)).toBeVisible();

  await sandbox.json('token', 'create', 'vera', '--role', 'viewer', '--file', 'vera.token');
  await page.goto(`${page.url()}#token=${readFileSync(join(sandbox.folder, 'vera.token'), 'utf8').trim()}`);
  await expect(page.getByRole('button', { name: /^Account.*vera/ })).toBeVisible();
  await expect(page.getByText('Loading the run')).toBeAttached();
});

test('queries and missing runs are asked for again, and a revoked token signs out', async ({
  page,
  hub,
  sandbox,
}) => {
  const proxy = await proxySocket(page);
  await sandbox.json('token', 'create', 'vera', '--role', 'viewer', '--file', 'vera.token');
  await page.goto(`${hub.url}/#token=${readFileSync(join(sandbox.folder, 'vera.token'), 'utf8').trim()}`);
  await expect(page.getByRole('region', { name: 'Open a recorded incident' })).toBeVisible();
  await Promise.all([page.waitForResponse(/runs\.examples/), proxy.sockets.at(-1)!.close()]);

  await page.goto(`${hub.url}/runs/nosuchrun`);
  await expect(page.getByRole('heading', { name: 'No such run' })).toBeVisible();
  await expect
    .poll(() => proxy.subscriptions.filter(({ input }) => input?.id === 'nosuchrun').length)
    .toBeGreaterThan(1);

  await sandbox.json('token', 'revoke', 'vera');
  await expect(page.getByRole('alert')).toContainText('or revoked');
});

test('every view of the run page asks for the step on show, which a rank pins', async ({ page, hub }) => {
  const proxy = await proxySocket(page);
  await page.goto(hub.link);
  await page.getByRole('region', { name: 'Open a recorded incident' }).getByRole('link').first().click();
  await expect(verdict(page)).toBeVisible();
  await page.goto(`${page.url()}?rank=1`, { waitUntil: 'commit' });
  proxy.subscriptions.length = 0;
  await expect(page).toHaveURL(/[?&]step=0(&|$)/);
  await timeCursor(page).press('Home');
  for (const tab of await page.getByRole('navigation', { name: 'Views' }).getByRole('link').all()) {
    await tab.click();
    await expect(page.getByText('Loading the view')).toHaveCount(0);
  }

  const ofRun = () => proxy.subscriptions.filter(({ input }) => input?.id !== undefined);
  await expect
    .poll(() => ofRun().map(({ path }) => path))
    .toEqual(expect.arrayContaining(['runs.followPage', 'runs.followRank', 'views.queues', 'stacks.follow']));
  // Only the verdict follows the step in trouble.
  const unpinned = ofRun().filter(({ input }) => input?.step !== '0');
  expect(unpinned.map(({ path }) => path)).toEqual(['runs.followPage']);
});
