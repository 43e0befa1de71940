/** A command's surroundings, with a few things wrong. `RANKWATCH_FUZZ=100` makes it a hundred times as thorough. */
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { socketIn } from '@rankwatch/agent';
import { readHubConfig } from '@rankwatch/core/config';
import { Damage, isTakenBy } from '@rankwatch/core/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Command } from './command-line/command.ts';
import { applyDefaults } from './command-line/defaults.ts';
import { addAgent, addHub, addUp } from './command-line/fleet.ts';
import { addWatch } from './command-line/jobs.ts';
import { createVoucher } from './hubs/agent-requests.ts';
import { signInThroughAgent } from './hubs/site-hub.ts';
import { readConfigFiles } from './runtime/read-config.ts';

const ROUNDS = 300 * Number(process.env['RANKWATCH_FUZZ'] ?? 1);

const HUB_SECTIONS = [
  `site:
  enabled: true
  partitions: &some [debug, "a,b"]
  share: 25%
  stall-after: 5m
  action: tell
  rules:
    - { partition: *some, action: end, grace: 30m, dry-run: true }
    - account: climate
      user: ada
      stall-after: 1h
own-code: ["ocean::*"]
libraries: petsc*
`,
  `sign-in:
  session-lifetime: 8h
  roles: { operator: { groups: ["cn=hpc,dc=example"], users: ada }, viewer: { groups: staff }, user: { users: [bob] } }
  oidc:
    name: Campus
    issuer: https://login.example.org:8443/hpc
    client-id: rankwatch
    client-secret-file: /none/secret
    scopes: [profile, "email groups"]
    user-claim: email
    groups-claim: roles
    user-domain: Example.org
  portal:
    socket: "/none/portal.sock"
    socket-group: www
    secret-file: /none/secret
    user-header: X-User
    groups-header: X-Groups
    user-domain: example.org
    sign-out-url: /logout
`,
  `notifications:
  wait: 2m
  site-stall: { jobs: 10, owners: 3, within: 5m }
  webhook-hosts: [chat.example.org:8443, "[2001:db8::1]"]
  mail:
    host: smtp.example.org
    port: 587
    tls: starttls
    ca-file: /none/ca.pem
    user: rankwatch
    password-file: /none/password
    from: hpc@example.org
    domain: example.org
    operators: [night@example.org]
`,
];

const SERVING = {
  port: '7420',
  listen: '0.0.0.0',
  'public-url': 'https://head.example:7420/base',
  'allow-host': 'head',
  'keep-runs': '100',
  'keep-size': '2G',
  'stall-after': '5m',
};
const OPTIONS: Record<string, Record<string, string>> = {
  hub: SERVING,
  up: { ...SERVING, open: 'no' },
  agent: { hub: 'https://head.example:7420', name: 'n01', site: 'true', 'allow-commands': 'false' },
};

function useFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'rankwatch-fuzz-'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  return folder;
}

async function fuzz(read: (damage: Damage) => unknown): Promise<void> {
  let taken = 0;
  for (let seed = 0; seed < ROUNDS; seed++)
    taken += Number(await isTakenBy(seed, () => read(new Damage(seed))));
  expect(taken).toBeGreaterThan(ROUNDS / 30);
  expect(taken).toBeLessThan(ROUNDS);
}

/** None is negative, endless or NaN. */
function expectSoundNumbers(settings: unknown): void {
  JSON.stringify(settings, (key, value: unknown) => {
    if (typeof value === 'number') expect(value >= 0 && value <= Number.MAX_SAFE_INTEGER, key).toBe(true);
    return value;
  });
}

/** Returns the options that the command would run with. */
async function defaultsOf(name: string): Promise<object> {
  const program = new Command().enablePositionalOptions();
  for (const add of [addWatch, addAgent, addHub, addUp]) add(program);
  const command = program.commands.find((each) => each.name() === name)!;
  await applyDefaults(program, command);
  return command.opts();
}

test("a hub's sections of the configuration", async () => {
  const file = join(useFolder(), 'config.yaml');
  const read = (text: string) => {
    writeFileSync(file, text);
    expectSoundNumbers(readHubConfig(readConfigFiles([file])));
  };
  read(HUB_SECTIONS.join(''));
  await fuzz((damage) => read(damage.text(damage.pick(HUB_SECTIONS)!)));
  await fuzz((damage) => read(damage.yamlValue(damage.pick(HUB_SECTIONS)!)));
}, 0);

test('defaults for options, from the configuration', async () => {
  const file = join(useFolder(), 'config.yaml');
  vi.stubEnv('RANKWATCH_CONFIG', file);
  await fuzz(async (damage) => {
    const [name, options] = damage.pick(Object.entries(OPTIONS))!;
    const lines = Object.entries(options).map(([option, value]) => `  ${option}: ${value}\n`);
    const text = `stall-after: 9m\nlibraries: [petsc*]\n${name}:\n${lines.join('')}`;
    writeFileSync(file, damage.pick([damage.text(text), damage.yamlValue(text)])!);
    expectSoundNumbers(await defaultsOf(name));
  });
}, 0);

test('defaults for options, from variables', async () => {
  const file = join(useFolder(), 'config.yaml');
  writeFileSync(file, '');
  await fuzz(async (damage) => {
    const [name, options] = damage.pick(Object.entries(OPTIONS))!;
    const [option, value] = damage.pick(Object.entries(options))!;
    vi.unstubAllEnvs();
    vi.stubEnv('RANKWATCH_CONFIG', file);
    vi.stubEnv(`RANKWATCH_${option.toUpperCase().replaceAll('-', '_')}`, damage.text(value, 1));
    expectSoundNumbers(await defaultsOf(name));
  });
}, 0);

test("a site agent's answer to a sign-in", async () => {
  const folder = useFolder();
  vi.stubEnv('RANKWATCH_SITE_DIR', folder);
  const session = {
    url: 'http://head',
    token: 't',
    dashboard: 'http://head',
    expiresAt: 1,
    authority: 'PEM',
  };
  let answer = '';
  const agent = createServer((socket) => socket.once('data', () => socket.end(answer)));
  onTestFinished(() => void agent.close());
  await once(agent.listen(socketIn(folder)), 'listening');
  await fuzz(async (damage) => {
    const good = damage.pick([session, session, { error: 'the hub is down' }]);
    answer = damage.pick([damage.text(JSON.stringify(good)), JSON.stringify(damage.value(good))])!;
    expect(await signInThroughAgent()).toMatchObject({ token: expect.any(String) });
  });
}, 0);

test("a hub's answer to an agent that vouches for a user", async () => {
  let answer = { status: 200, text: '' };
  const hub = createHttpServer((_, response) => response.writeHead(answer.status).end(answer.text));
  onTestFinished(() => hub.close().closeAllConnections());
  await once(hub.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`;
  const session = { status: 200, body: { token: 't', expiresAt: 1, url: null } };
  await fuzz((damage) => {
    const { status, body } = damage.pick([session, session, { status: 403, body: { error: 'no rights' } }])!;
    const text = damage.pick([damage.text(JSON.stringify(body)), JSON.stringify(damage.value(body))])!;
    answer = { status, text };
    return createVoucher({ url, token: 'own' })('ada');
  });
}, 0);
