import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from '../support/sandbox.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test as base } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';
import { culprits, openView, verdict } from './run-page.ts';

const root = join(import.meta.dirname, '../..');
/** It changes what rankwatch takes the system for, and not which SQLite binary is loaded. */
const AS_MACOS = `import { createRequire } from 'node:module';
createRequire(process.argv[1] + '/../../dist/')('libsql');
Object.defineProperty(process, 'platform', { value: 'darwin' });`;

/** The built product without its probe, its reader or koffi, on what it takes for macOS. */
const test = base.extend<{ laptop: Sandbox }>({
  async laptop({ sandbox }, provide) {
    for (const part of ['bin', 'dist', 'examples', 'package.json'])
      cpSync(join(root, part), join(sandbox.folder, part), {
        recursive: true,
        filter: (file) => !/\/dist\/(native|node_modules\/@?ko)/.test(file),
      });
    const laptop = new Sandbox([
      process.execPath,
      '--import',
      `data:text/javascript,${encodeURIComponent(AS_MACOS)}`,
      join(sandbox.folder, 'bin/rankwatch.js'),
    ]);
    await provide(laptop);
    laptop.close();
  },
});

test('with no native part, the hub runs, and every view of the bundled incidents works', async ({
  page,
  laptop,
  sandbox,
}) => {
  expect(existsSync(join(sandbox.folder, 'dist/node_modules/koffi'))).toBe(false);
  const hub = await laptop.up();
  await hub.command.prints(/This host runs no ranks/);
  expect(await laptop.json('runs', 'list')).toEqual([]);
  await page.goto(hub.link);
  await expect(page.getByText('rankwatch bench latency')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Open a recorded incident' }).getByRole('link')).toHaveCount(
    10,
  );

  await page.getByRole('link', { name: 'unregistered-progress' }).click();
  await expect(culprits(page)).toHaveText(['1']);
  await expect(page.getByRole('button', { name: /Run again|Add note|Cross-check/ })).toHaveCount(0);
  const views = {
    Results: 'Nothing was measured',
    'Wait-for': 'rw_receive',
    Calls: 'rw_cq_wait',
    Timeline: 'Progress missing',
    Queues: 'Never polled',
    Callbacks: 'Missing',
    Connections: 'Rank 1 on node01',
    Stacks: 'main (main.c:',
    Settings: 'rankwatch transport core',
  };
  for (const [name, text] of Object.entries(views)) {
    await expect(await openView(page, name)).toContainText(text);
    await expectAccessible(page);
    await expectFitsPhone(page);
  }

  await page.goto(hub.link);
  await page.getByRole('link', { name: 'job-slowed' }).click();
  await expect(page.getByRole('region', { name: 'Pace over time' })).toContainText('Job slowed');
  await expectFitsPhone(page);
  await expect(verdict(page)).not.toContainText('Culprit');

  const file = join(root, 'examples/size-boundary.rankwatch');
  const [link] = await laptop.rankwatch(['open', file, '--no-open']).prints(/http:\S+/);
  await page.goto(link);
  await expect(culprits(page)).toHaveText(['0', '1']);
});
