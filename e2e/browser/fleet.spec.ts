import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import { freePort, makeCertificate, proxyTools, startProxy } from '../support/proxy.ts';
import { requireTools } from '../support/tools.ts';
import { expect, test } from './fixtures.ts';
import { expectFitsPhone } from './phone.ts';
import { cellsOfRank, facts, openView, outcome, stopRun, verdict } from './run-page.ts';

test('the fleet shows its hosts, one that has gone, and forgets it', async ({ page, hub, sandbox }) => {
  const agent = sandbox.rankwatch(['agent', '--name', 'n07']);
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Fleet' }).click();
  const row = page.getByRole('row', { name: /^n07/ });
  await expect(row).toContainText(/Connected.*connected since.*\d+ cores.*libfabric/);
  await expect(page.getByText('2 of 2 hosts connected')).toBeVisible();

  await agent.kill('SIGTERM');
  await expect(page.getByRole('table', { name: 'Disconnected' })).toContainText(/n07.*last heard/);
  await expect(page).toHaveTitle(/1 disconnected/);
  await expectFitsPhone(page);
  await row.getByRole('button', { name: 'Forget' }).click();
  await expect(page.getByText('1 of 1 host connected')).toBeVisible();
});

test('a command is launched from the form, shows its output as text, is stopped and run again', async ({
  page,
  hub,
}) => {
  await page.goto(hub.link);
  await page.getByRole('link', { name: 'Launch' }).click();
  await page.getByRole('button', { name: 'A command instead' }).click();
  const command = page.getByRole('textbox', { name: 'Command' });
  await command.fill("sh -c 'echo");
  await expect(page.getByRole('alert')).toContainText('a quote is not closed');
  await command.fill(`sh -c 'echo "$WORD"; exec sleep 600'`);
  await page.getByLabel('Settings').fill("'WORD=<b>bold</b> $(id)'");
  await page.getByRole('button', { name: 'A benchmark instead' }).click();
  await page.getByRole('button', { name: 'A command instead' }).click();
  await page.getByLabel('Stall after').fill('10ms');
  await expect(page.getByRole('alert')).toHaveText('Stall after: the stall limit must be at least 100 ms.');
  await page.getByLabel('Stall after').fill('4.35m');
  await page.getByLabel('Directory').fill('/absent');
  await page.getByRole('button', { name: 'Launch' }).click();
  await expect(page.getByRole('alert')).toContainText('no folder /absent; choose another with “Directory”');
  await page.getByLabel('Directory').clear();
  await page.getByRole('button', { name: 'Launch' }).click();

  await expect(facts(page)).toContainText("Settings'WORD=<b>bold</b> $(id)'");
  await page.goBack();
  await expect(page.getByLabel('Stall after')).toHaveValue('4.35m');
  await page.goForward();
  await expect(page.getByRole('region', { name: 'Output' })).toContainText('<b>bold</b> $(id)');
  await stopRun(page);
  await expect(outcome(page)).toContainText('Aborted');
  await expect(facts(page)).toContainText(/Launchdone, asked of \S+ by .*Stopdone, asked by /);
  await page.getByRole('link', { name: 'Change and run' }).click();
  await expect(command).toHaveValue(`sh -c 'echo "$WORD"; exec sleep 600'`);
  await expect(page.getByLabel('Settings')).toHaveValue("'WORD=<b>bold</b> $(id)'");
});

test('a launched run that loses contact shows its last known ranks, and a stop waits for its agent', async ({
  page,
  hub,
  sandbox,
}, testInfo) => {
  requireTools((reason) => testInfo.skip(true, reason), ...openMpi.tools);
  const ownProcesses = new Set(sandbox.processes());
  sandbox.rankwatch(['agent', '--name', 'n07', '--allow-commands']);
  const job = launch(openMpi, 2, compileCase(openMpi, 'ok_until_told.c', sandbox.folder));
  await page.goto(`${hub.url}/launch#token=${hub.token}`);
  await page.getByRole('button', { name: 'A command instead' }).click();
  await page.getByRole('textbox', { name: 'Command' }).fill(job.join(' '));
  await page.getByRole('checkbox', { name: 'n07' }).check();
  await page.getByRole('button', { name: 'Launch' }).click();
  await expect(verdict(page)).toContainText('Healthy');

  const frozen = sandbox.processes().filter((pid) => !ownProcesses.has(pid));
  for (const pid of frozen) process.kill(pid, 'SIGSTOP');
  await expect(outcome(page)).toHaveText('Contact lost');
  await expect(verdict(page)).toContainText('Unknown');
  await expect(page.getByRole('region', { name: 'Ranks, as last known' })).toBeVisible();
  await openView(page, 'Calls');
  await expect(cellsOfRank(page, 1).nth(1)).toHaveText(/Outside MPI|Asleep|Waiting/);

  await stopRun(page);
  await expect(page.getByRole('alert')).toContainText(/Stop: .*asked by /);
  await expect(page.getByRole('button', { name: 'Stop run' })).toBeHidden();
  for (const pid of frozen) process.kill(pid, 'SIGCONT');
  await expect(outcome(page)).toContainText('Aborted');
  await expect(facts(page)).toContainText('Stopdone');
  await expect(page.getByRole('alert')).toBeHidden();
});

test.describe('behind a proxy with TLS', () => {
  test.use({ ignoreHTTPSErrors: true });

  for (const [how, ending] of [
    ['leaves on', ''],
    ['takes off', '/'],
  ]) {
    test(`that ${how} the base path, pages, subscriptions and agents work`, async ({
      page,
      sandbox,
    }, testInfo) => {
      requireTools((reason) => testInfo.skip(true, reason), ...proxyTools);
      const [hubPort, port] = [await freePort(), await freePort()];
      const url = `https://localhost:${port}/tools/rankwatch`;
      const certificate = makeCertificate(sandbox);
      await sandbox.rankwatch(['hub', '--port', String(hubPort), '--public-url', url]).prints(/listens/);
      await startProxy(sandbox, port, `http://127.0.0.1:${hubPort}${ending}`, certificate);
      const token = readFileSync(join(sandbox.dataFolder, 'token'), 'utf8').trim();

      await page.goto(url);
      await expect(page.getByText('a token from the hub’s administrator')).toBeVisible();
      await page.goto(`${url}/launch#token=${token}`);
      const commands = page.locator('.copyable-command code');
      await expect(commands).toHaveText([/token create/, new RegExp(`^rankwatch agent --hub ${url} `)]);
      const [createToken, agent] = (await commands.allTextContents()).map((line) =>
        line.replaceAll('HOST', hostname()).split(' ').slice(1),
      );
      expect(await sandbox.rankwatch(createToken!).exited).toBe(0);
      sandbox.rankwatch(agent!, { NODE_EXTRA_CA_CERTS: certificate.cert });
      await page.getByLabel('Sizes').fill('1,2');
      await page.getByRole('button', { name: 'Launch' }).click();
      await expect(page).toHaveURL(new RegExp(`^${url}/runs/`));
      await page.reload();
      await expect(verdict(page)).toContainText('2 sizes measured');
      await expect(page.locator('.recharts-line-dot')).toHaveCount(2);
    });
  }
});
