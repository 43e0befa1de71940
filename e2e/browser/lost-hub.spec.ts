import type { Locator, Page } from '@playwright/test';
import { SimulatedJob } from '../support/simulated-job.ts';
import { expect, test as base } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';
import { outcome, verdict } from './run-page.ts';
import { openTunnel, type Tunnel } from './tunnel.ts';

const test = base.extend<{ tunnel: Tunnel }>({
  async tunnel({ hub }, provide) {
    const tunnel = await openTunnel(hub.url);
    await provide(tunnel);
    tunnel.close();
  },
});

const banner = (page: Page): Locator => page.getByRole('alert').filter({ hasText: 'Disconnected' });

test('a page whose tunnel dies silently says when it last heard, is healthy no more, and recovers', async ({
  page,
  hub,
  tunnel,
}) => {
  const run = await new SimulatedJob({ hub, hosts: 1, ranksPerHost: 2 }).start();
  const openedAt = Date.now();
  await page.goto(`${tunnel.url}/runs/${run.meta.id}#token=${hub.token}`);
  await expect(verdict(page)).toContainText('Healthy');

  tunnel.silence();
  const heardAt = Date.parse((await banner(page).locator('time').getAttribute('datetime'))!);
  expect(heardAt).toBeGreaterThan(openedAt);
  expect(heardAt).toBeLessThanOrEqual(Date.now() - 10_000);
  await expect(verdict(page)).toHaveText(/^Out of dateWhen last heard: Running/);
  await expect(outcome(page)).toHaveText('Was running');

  tunnel.restore();
  await expect(verdict(page)).toContainText('Healthy');
  await expect(banner(page)).toBeHidden();
  run.close();
});

test('every page that is opened while the hub is down recovers by itself', async ({ page, hub, tunnel }) => {
  const link = (name: string): Locator => page.getByRole('link', { name, exact: true });
  await page.goto(`${tunnel.url}/#token=${hub.token}`);
  await expect(link('1 host connected')).toBeVisible();

  for (const [name, content] of [
    ['Launch', page.getByLabel('Sizes')],
    ['Fleet', page.getByText('1 of 1 host connected')],
    ['Usage', page.getByText('No job was watched')],
    ['Get started', page.getByRole('link', { name: 'rank-slow' })],
    ['Sweeps', page.getByText('No sweep')],
    ['New sweep', page.getByText(/1 cell|\d+ cells/)],
  ] as const) {
    tunnel.cut();
    await expect(banner(page)).toBeVisible();
    await link(name).click();
    tunnel.restore();
    await expect(content).toBeVisible();
    await expect(banner(page)).toBeHidden();
    await expectFitsPhone(page);
  }

  tunnel.cut();
  await page.getByRole('button', { name: /^Account/ }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await expect(page.getByText('The hub did not answer')).toBeVisible();
  tunnel.restore();
  await expect(page.getByText('the link that rankwatch up printed')).toBeVisible();
  await expect(page.getByText('The hub did not answer')).toBeHidden();
  await expectFitsPhone(page);
});
