/** People sign in with no token: at a real OpenID provider, and behind oauth2-proxy. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import {
  CLIENT,
  portalTool,
  startPortal,
  startProvider,
  type IdentityProvider,
} from '../support/identity-provider.ts';
import { freePort, makeCertificate, proxyTools, startProxy } from '../support/proxy.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { SimulatedJob } from '../support/simulated-job.ts';
import { requireTools } from '../support/tools.ts';
import { expectAccessible } from './accessibility.ts';
import { expect, test } from './fixtures.ts';

const roles = { operator: { groups: 'hpc-admins' } };
const PORTAL_SECRET = 'p'.repeat(32);

let provider: IdentityProvider | undefined;
let job: SimulatedJob | undefined;

test.use({ ignoreHTTPSErrors: true });
test.afterEach(() => [provider, job].forEach((each) => each?.close()));

function writePrivately({ folder }: Sandbox, name: string, content: string): string {
  writeFileSync(join(folder, name), content, { mode: 0o600 });
  return join(folder, name);
}

/** With one run, which is ada's. Resolves to where the hub itself listens. */
async function startHub(sandbox: Sandbox, publicUrl: string, signIn: object): Promise<string> {
  const config = writePrivately(sandbox, 'config.yaml', JSON.stringify({ 'sign-in': signIn }));
  const port = await freePort();
  await sandbox
    .rankwatch(['hub', '--port', `${port}`, '--public-url', publicUrl, '--config', config])
    .prints(/the hub listens/);
  // Only an operator's token starts a run that the hub coordinates. Her sign-in gets nothing from it.
  const { token } = await sandbox.json<{ token: string }>('token', 'create', 'ada', '--role', 'operator');
  const url = `http://127.0.0.1:${port}`;
  job = await new SimulatedJob({
    hub: { url, token },
    hosts: 1,
    ranksPerHost: 2,
    id: 'adasrun1',
    name: 'melt',
  }).start();
  return url;
}

async function logIn(page: Page, user: string): Promise<void> {
  await page.getByLabel('User').fill(user);
  await page.getByRole('button', { name: 'Log in' }).click();
  await expect(page.getByRole('button', { name: `Account: ${user}` })).toBeVisible();
}

async function signOut(page: Page): Promise<void> {
  await page.getByRole('button', { name: /^Account/ }).click();
  await page.getByRole('button', { name: 'Sign out' }).click();
}

const storedToken = async (page: Page) =>
  /rw_.*/.exec(await page.evaluate<string>("localStorage['rankwatch.token']"))?.[0];

test('people sign in by OpenID Connect, behind nginx and under a base path', async ({
  page,
  context,
  sandbox,
}) => {
  requireTools((reason) => test.skip(true, reason), ...proxyTools);
  const port = await freePort();
  const url = `https://localhost:${port}/tools/rankwatch`;
  provider = await startProvider(`${url}/sign-in/callback`);
  const secretFile = writePrivately(sandbox, 'secret', CLIENT.secret);
  const oidc = {
    name: 'Lab ID',
    issuer: provider.issuer,
    'client-id': CLIENT.id,
    'client-secret-file': secretFile,
  };
  const hubUrl = await startHub(sandbox, url, { oidc, roles });
  await startProxy(sandbox, port, hubUrl, makeCertificate(sandbox));
  const button = page.getByRole('button', { name: 'Continue with Lab ID' });
  const run = page.getByRole('heading', { name: 'melt' });
  const statusWith = async (token: string | undefined) =>
    (await fetch(`${hubUrl}/whoami`, { headers: { authorization: `Bearer ${token}` } })).status;

  await test.step('a callback from elsewhere, and a refusal, are said plainly', async () => {
    await page.goto(`${url}/sign-in/callback?code=theirs&state=theirs`);
    await expect(page.getByRole('alert')).toContainText('not started in this tab');
    await page.goto(`${url}/runs/adasrun1`);
    await button.click();
    await page.getByRole('button', { name: 'Cancel' }).click();
    await expect(page.getByRole('alert')).toContainText('Lab ID refused the sign-in (access_denied)');
    await expectAccessible(page);
  });

  await test.step('the owner arrives at the page that was asked for', async () => {
    await button.click();
    await logIn(page, 'ada');
    await expect(run).toBeVisible();
    await expect(page).toHaveURL(`${url}/runs/adasrun1`);
    await expect(page.getByRole('link', { name: 'Launch' })).toHaveCount(0);
  });

  await test.step('signing out ends the session on the hub', async () => {
    const token = await storedToken(page);
    expect(await statusWith(token)).toBe(200);
    await signOut(page);
    await expect(button).toBeVisible();
    expect(await statusWith(token)).toBe(401);
  });

  await test.step('another user does not see the run', async () => {
    await context.clearCookies();
    await button.click();
    await logIn(page, 'bob');
    await expect(page.getByRole('heading', { name: 'No such run' })).toBeVisible();
    await signOut(page);
  });

  await test.step('a group makes an operator, who does', async () => {
    await context.clearCookies();
    await button.click();
    await logIn(page, 'olga');
    await expect(run).toBeVisible();
    await expect(page.getByRole('link', { name: 'Launch' })).toBeVisible();
  });

  await test.step('a session that ends is renewed, unless the provider is down', async () => {
    const renewed = page.waitForResponse(`${url}/sign-in/oidc/finish`);
    const token = await storedToken(page);
    await sandbox.json('token', 'revoke', 'olga');
    await renewed;
    await expect(run).toBeVisible();
    expect([await statusWith(token), await statusWith(await storedToken(page))]).toEqual([401, 200]);

    provider?.close();
    const start = async () => (await fetch(`${hubUrl}/sign-in/oidc/start`, { method: 'POST' })).status;
    await expect.poll(start).toBe(503);
    await sandbox.json('token', 'revoke', 'olga');
    await expect(page.getByRole('alert')).toContainText('cannot reach Lab ID');
  });
});

test('people sign in behind oauth2-proxy, which has the secret', async ({ page, context, sandbox }) => {
  requireTools((reason) => test.skip(true, reason), portalTool);
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  provider = await startProvider(`${url}/oauth2/callback`);
  const portal = {
    'secret-file': writePrivately(sandbox, 'secret', PORTAL_SECRET),
    'user-header': 'X-Forwarded-Preferred-Username',
    'groups-header': 'X-Forwarded-Groups',
  };
  const hubUrl = await startHub(sandbox, url, { portal, roles });
  await startPortal(sandbox, port, provider.issuer, [
    `--upstream=${hubUrl}`,
    `--basic-auth-password=${PORTAL_SECRET}`,
  ]);
  const run = page.getByRole('heading', { name: 'melt' });
  const forged = { 'x-forwarded-preferred-username': 'olga', 'x-forwarded-groups': 'hpc-admins' };

  await test.step('a group makes an operator, who sees the run over a websocket', async () => {
    await page.goto(`${url}/runs/adasrun1`);
    await logIn(page, 'olga');
    await expect(run).toBeVisible();
    await expect(page.getByRole('link', { name: 'Launch' })).toBeVisible();
  });

  await test.step('the next user of the browser is themselves, whatever headers they send', async () => {
    await page.goto('about:blank');
    await context.clearCookies();
    await context.setExtraHTTPHeaders(forged);
    await page.goto(`${url}/runs/adasrun1`);
    await logIn(page, 'bob');
    await expect(page.getByRole('heading', { name: 'No such run' })).toBeVisible();
    expect((await fetch(`${hubUrl}/sign-in/portal`, { method: 'POST', headers: forged })).status).toBe(403);
  });

  await test.step('signing out stays so, and a portal that has forgotten the user is named', async () => {
    await signOut(page);
    const button = page.getByRole('button', { name: 'Continue through the portal' });
    await button.click();
    await expect(page.getByRole('heading', { name: 'No such run' })).toBeVisible();
    await context.clearCookies();
    await sandbox.json('token', 'revoke', 'bob');
    await expect(page.getByRole('alert')).toContainText('Reload this page');
  });
});

test.describe(() => {
  test.use({ httpCredentials: { username: 'ada', password: 'hers' } });

  test("nginx names its user over the hub's socket, and a session that expires is renewed", async ({
    page,
    sandbox,
  }) => {
    requireTools((reason) => test.skip(true, reason), ...proxyTools);
    const [port, socket] = [await freePort(), join(sandbox.folder, 'portal.sock')];
    const url = `https://localhost:${port}/tools/rankwatch`;
    await startHub(sandbox, url, { portal: { socket, 'sign-out-url': '/bye' }, 'session-lifetime': '5s' });
    const users = writePrivately(sandbox, 'users', 'ada:{PLAIN}hers');
    const directives = `auth_basic lab; auth_basic_user_file ${users}; proxy_set_header X-Forwarded-User $remote_user`;
    await startProxy(sandbox, port, `http://unix:${socket}:; ${directives}`, makeCertificate(sandbox));

    await page.goto(`${url}/runs/adasrun1`);
    await expect(page.getByRole('heading', { name: 'melt' })).toBeVisible();
    await page.waitForResponse(`${url}/sign-in/portal`);
    await expect(page.getByRole('heading', { name: 'melt' })).toBeVisible();
    await signOut(page);
    await expect(page).toHaveURL(`https://localhost:${port}/bye`);
  });
});
