import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer, request, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import path from 'node:path';
import { json, text } from 'node:stream/consumers';
import { portOf, TOKEN_HEADER } from '@rankwatch/core';
import { parseConfigFile, readHubConfig } from '@rankwatch/core/config';
import { describe, expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { bearer, PATIENCE, subscribe } from '../testing/sockets.ts';
import type { ServeOptions } from './server.ts';

const SECRET = 's'.repeat(32);
const PUBLIC_URL = 'https://hub.example/rw';

interface Answer {
  status: number;
  token: string;
  url: string;
  verifier: string;
}

const configOf = (signIn: object) =>
  readHubConfig([parseConfigFile(JSON.stringify({ 'sign-in': signIn }), 'c')!]);

async function startWith(signIn: object, options: Partial<ServeOptions> = {}) {
  let config = configOf(signIn);
  const served = await startHub(temporaryFolder(), {
    publicUrl: PUBLIC_URL,
    config: () => config,
    ...options,
  });
  async function call(route: string, headers: OutgoingHttpHeaders, input?: object, socketPath?: string) {
    const asked = request(served.url + route, {
      method: input ? 'POST' : 'GET',
      headers: { ...headers, 'content-type': 'application/json' },
      agent: false,
      socketPath,
    }).end(input && JSON.stringify(input));
    const [response] = (await once(asked, 'response')) as [IncomingMessage];
    return { ...((await json(response)) as Answer), status: response.statusCode };
  }
  return { ...served, call, configure: (next: object) => (config = configOf(next)) };
}

function secretFile(): string {
  const file = path.join(temporaryFolder(), 'secret');
  writeFileSync(file, `${SECRET}\n`, { mode: 0o600 });
  return file;
}

const named = (user: string | string[], groups = '') => ({ 'x-forwarded-user': user, 'x-groups': groups });
const fromPortal = (user: string | string[], groups = '') => ({
  ...named(user, groups),
  'x-rankwatch-secret': SECRET,
});

describe("a portal's header", () => {
  test('is believed with the secret, and only if it names one user', async () => {
    const { call } = await startWith({ portal: { 'secret-file': secretFile() } });
    const statusOf = async (headers: OutgoingHttpHeaders) =>
      (await call('/sign-in/portal', headers, {})).status;

    expect(await statusOf(fromPortal('ada'))).toBe(200);
    expect(await statusOf({ ...named('ada'), authorization: `Basic ${btoa(`ada:${SECRET}`)}` })).toBe(200);
    expect(await statusOf(named('ada'))).toBe(403);
    expect(await statusOf({ ...named('ada'), 'x-rankwatch-secret': 'wrong' })).toBe(403);
    expect(await statusOf({ ...fromPortal('ada'), origin: 'https://pages.example' })).toBe(403);
    for (const user of ['', '(null)', 'agent:n01', 'ada, bob', ['ada', 'bob']])
      expect(await statusOf(fromPortal(user))).toBe(403);
    expect(await call('/whoami', fromPortal('ada'))).toMatchObject({ status: 401 });
  });

  test('is not believed with a secret that all can read, or by a hub with no public address', async () => {
    const file = secretFile();
    const own = await startWith({ portal: { 'secret-file': file } }, { publicUrl: undefined });
    expect(await own.call('/sign-in/portal', fromPortal('ada'), {})).toMatchObject({ status: 404 });

    chmodSync(file, 0o644);
    const { call, log } = await startWith({ portal: { 'secret-file': file } });
    expect(await call('/sign-in/portal', fromPortal('ada'), {})).toMatchObject({ status: 503 });
    expect(log.join()).toContain('chmod o=');
  });

  test('is believed over the socket, which follows the configuration', async () => {
    const [socket, next] = ['a', 'b'].map((name) => path.join(temporaryFolder(), name)) as [string, string];
    const served = await startWith({ portal: { socket } });
    const { call, configure } = served;

    expect(statSync(socket).mode & 0o777).toBe(0o600);
    expect(await call('/sign-in/portal', named('ada'), {}, socket)).toMatchObject({ status: 200 });
    expect(await call('/whoami', {}, undefined, socket)).toMatchObject({ status: 401 });
    expect(await call('/sign-in/portal', fromPortal('ada'), {})).toMatchObject({ status: 403 });
    const second = await startWith({ portal: { socket } });
    expect(second.log.join()).toContain('another process listens there');
    // It would go on trying, and take the socket once that is free.
    await second.stop();

    configure({ portal: { socket: next, 'socket-group': process.getgid?.() } });
    await expect.poll(() => [socket, next].map(existsSync), PATIENCE).toEqual([false, true]);
    expect(statSync(next).mode & 0o777).toBe(0o660);
    await served.stop();
    expect(existsSync(next)).toBe(false);
  });

  test("a file in the socket's place is kept, and the hub goes on", async () => {
    const socket = secretFile();
    const served = await startWith({ portal: { socket } });

    expect(served.log.join()).toContain('is no socket');
    expect(readFileSync(socket, 'utf8')).toContain(SECRET);
    expect(await served.client().runs.list.query()).toEqual([]);
  });

  test('gives a role by group or name, and a session that holds only while the portal says the same', async () => {
    const portal = { 'secret-file': secretFile(), 'groups-header': 'X-Groups' };
    const roles = { operator: { groups: 'admins' }, viewer: { users: 'vera' }, user: { groups: 'hpc' } };
    const { call, url } = await startWith({ portal, roles });
    const signIn = (user: string, groups = '') => call('/sign-in/portal', fromPortal(user, groups), {});
    const whoami = (token: string, headers: object) =>
      call('/whoami', { ...headers, authorization: 'Bearer of-the-proxy', [TOKEN_HEADER]: token });
    const [ada, vera] = [await signIn('ada', 'hpc, admins'), await signIn('vera')];
    const direct = await subscribe(url, ada.token, 'runs.followList', {});

    expect(await whoami(ada.token, fromPortal('ada', 'admins'))).toMatchObject({ role: 'operator' });
    expect(await whoami(vera.token, fromPortal('vera'))).toMatchObject({ role: 'viewer' });
    expect(await signIn('eve', 'guests')).toMatchObject({
      error: expect.stringContaining('eve has no role'),
    });
    for (const headers of [fromPortal('bob', 'admins'), fromPortal('ada', 'hpc'), named('ada', 'admins')])
      expect(await whoami(ada.token, headers)).toMatchObject({ status: 401 });
    await expect.poll(() => direct.errorCodes, PATIENCE).toEqual(['UNAUTHORIZED']);
  });

  test("each person's sign-ins are limited alone", async () => {
    const { call } = await startWith(
      { portal: { 'secret-file': secretFile() } },
      { rateLimits: { signInsPerCaller: 1 } },
    );
    const statuses = [];
    for (const user of ['ada', 'ada', 'bob'])
      statuses.push((await call('/sign-in/portal', fromPortal(user), {})).status);

    expect(statuses).toEqual([200, 429, 200]);
  });
});

/** A provider that checks nothing, and says what a test tells it to. The browser's tests have a real one. */
async function startProvider(oidc: object = {}) {
  const server = createServer((asked, response) => {
    void text(asked).then((body) => {
      const parts = [btoa('{"alg":"RS256"}'), new URLSearchParams(body).get('code'), ''];
      const metadata = {
        issuer,
        authorization_endpoint: `${issuer}/auth`,
        token_endpoint: `${issuer}/token`,
      };
      const tokens = { access_token: 'a', token_type: 'bearer', id_token: parts.join('.') };
      response.setHeader('content-type', 'application/json').end(JSON.stringify(body ? tokens : metadata));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stopProvider = () => server.close().closeAllConnections();
  onTestFinished(stopProvider);
  const issuer: string = `http://127.0.0.1:${portOf(server)}`;
  const settings = {
    oidc: { issuer, 'client-id': 'rw', name: 'Lab', ...oidc },
    roles: { viewer: { groups: 'staff' } },
  };
  const served = await startWith(settings);
  const start = (headers = {}) => served.call('/sign-in/oidc/start', headers, {});
  async function signIn(claims: object, otherVerifier?: string) {
    const { url, verifier } = await start();
    const { state, nonce } = Object.fromEntries(new URL(url).searchParams);
    const all = { iss: issuer, aud: 'rw', sub: '1', iat: 1, exp: 2 ** 32, nonce, ...claims };
    const query = `?state=${state}&code=${Buffer.from(JSON.stringify(all)).toString('base64url')}`;
    return await served.call('/sign-in/oidc/finish', {}, { query, verifier: otherVerifier ?? verifier });
  }
  return { ...served, settings, start, signIn, stopProvider };
}

describe('OpenID Connect', () => {
  const ADA = { preferred_username: 'ada' };

  test('only the tab that began a sign-in finishes it, with an ID token made for it', async () => {
    const { start, signIn, url } = await startProvider();
    const other = await start();

    expect(new URL(other.url).searchParams.get('redirect_uri')).toBe(`${PUBLIC_URL}/sign-in/callback`);
    expect(await signIn(ADA)).toMatchObject({ status: 200 });
    expect(await signIn(ADA, other.verifier)).toMatchObject({ status: 403 });
    for (const wrong of [{ nonce: 'other' }, { aud: 'other' }, { iss: 'https://other.example' }, { exp: 2 }])
      expect(await signIn({ ...ADA, ...wrong })).toMatchObject({ status: 503 });
    expect(await start({ origin: new URL(url).origin })).toMatchObject({
      error: expect.stringContaining(PUBLIC_URL),
    });
  });

  test('the name and the groups come from the claims that the site chose', async () => {
    const { signIn, call } = await startProvider({
      'user-claim': 'email',
      'user-domain': 'lab.example',
      'groups-claim': 'realm.roles',
    });
    const { token } = await signIn({ email: 'ada@LAB.example', realm: { roles: ['staff'] } });

    expect(await call('/whoami', bearer(token))).toMatchObject({ person: 'ada', role: 'viewer' });
    expect(await signIn({ email: 'ada@elsewhere.example' })).toMatchObject({ status: 403 });
    expect(await signIn({ email: 'ada@lab.example', email_verified: false })).toMatchObject({ status: 403 });
    expect(await signIn(ADA)).toMatchObject({
      error: expect.stringContaining('no user name in the claim email'),
    });
  });

  test('a provider that is down is named', async () => {
    const { start, stopProvider, log } = await startProvider();
    stopProvider();

    expect(await start()).toEqual({ status: 503, error: 'The hub cannot reach Lab. Try again later.' });
    expect(log.join()).toContain('ECONNREFUSED');
  });

  test('a session ends by signing out, or when the roles change; a token does neither', async () => {
    const served = await startProvider();
    const tokens = [
      (await served.signIn(ADA)).token,
      (await served.signIn(ADA)).token,
      served.token(),
    ] as const;
    const statuses = () =>
      Promise.all(tokens.map(async (token) => (await served.call('/whoami', bearer(token))).status));
    const list = await subscribe(served.url, tokens[1], 'runs.followList', {});
    await expect.poll(() => list.views, PATIENCE).toEqual([[]]);
    for (const token of [tokens[0], tokens[2]]) await served.call('/sign-out', bearer(token), {});
    expect(await statuses()).toEqual([401, 200, 200]);

    served.configure({ ...served.settings, roles: {} });
    expect(await statuses()).toEqual([401, 401, 200]);
    await expect.poll(() => list.errorCodes, PATIENCE).toEqual(['UNAUTHORIZED']);
  });
});
