/** `hub`, `token`, `agent`, `doctor` and `backup`, on loopback. */
import { copyFileSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { limits, type Report, type RunListing } from '@rankwatch/core';
import { expect } from 'vitest';
import { alone } from '../support/alone.ts';
import { makeCertificate } from '../support/proxy.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { SimulatedJob } from '../support/simulated-job.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

async function startHub(sandbox: Sandbox, ...words: string[]) {
  const command = sandbox.rankwatch(['hub', '--port', '0', ...words]);
  return { command, url: (await command.prints(/listens at (\S+),/))[1]! };
}

const create = (sandbox: Sandbox, name: string, role: string) =>
  sandbox.json<{ id: number; token: string }>('token', 'create', name, '--role', role);

async function refusal(sandbox: Sandbox, words: string, url: string, token: string): Promise<string> {
  const [command, ...rest] = words.split(' -- ');
  const started = sandbox.rankwatch(
    [...command!.split(' '), '--hub', url, ...rest.flatMap((each) => ['--', each])],
    { RANKWATCH_TOKEN: token },
  );
  expect(await started.exited).not.toBe(0);
  return started.stderr;
}

test(
  'a simulated step that is too large for the hub’s own thread has its deadlock proven',
  alone,
  async ({ sandbox, expect: own, onTestFinished }) => {
    const { token } = await create(sandbox, 'ada', 'operator');
    const { url } = await startHub(sandbox);
    const hosts = limits.diagnosis.inlineRanks / 256 + 1;
    const job = await new SimulatedJob({ hub: { url, token }, hosts, ranksPerHost: 256 }).start();
    onTestFinished(() => job.close());
    job.deadlock(1337, 2900);
    // This one process plays all hosts, and on a busy machine some of them do fall silent for a while.
    const findings = async () =>
      (await sandbox.json<Report>('runs', 'show', job.meta.id)).findings.filter(
        ({ kind, status }) => kind !== 'host-silent' || status === 'open',
      );
    await own
      .poll(findings, { timeout: 60_000, interval: 1000 })
      .toMatchObject([{ kind: 'deadlock', certainty: 'proven', culprits: [1337, 2900] }]);
  },
);

test('each role is refused what it may not do, and the hub keeps serving', async ({ sandbox }) => {
  const early = await create(sandbox, 'ada', 'user');
  const { command, url } = await startHub(sandbox);
  const [bob, eve, node] = [
    await create(sandbox, 'bob', 'user'),
    await create(sandbox, 'eve', 'viewer'),
    await create(sandbox, 'n1', 'agent'),
  ];
  await sandbox.rankwatch(['watch', '--hub', url, '--', 'true'], { RANKWATCH_TOKEN: early.token }).exited;
  const [{ id, owner }] = await sandbox.json<[RunListing]>('runs', 'list');
  expect(owner).toBe('ada');

  expect(await refusal(sandbox, `runs show ${id}`, url, bob.token)).toContain(`There is no run ${id}`);
  expect(await refusal(sandbox, 'launch -- true', url, eve.token)).toContain('A viewer cannot launch');
  expect(await refusal(sandbox, 'bench latency --hosts n1', url, eve.token)).toContain(
    'A viewer cannot launch',
  );
  expect(await refusal(sandbox, 'token create eve --role operator', url, eve.token)).toContain(
    'A viewer cannot manage tokens',
  );
  expect(await refusal(sandbox, 'runs list', url, node.token)).toContain('An agent token cannot sign in');
  expect(await refusal(sandbox, 'agent --name n2', url, node.token)).toContain('may not report for n2');
  expect(await refusal(sandbox, 'agent', url, bob.token)).toContain('a user token cannot run benchmarks');
  await sandbox.json('token', 'revoke', String(early.id));
  expect(await refusal(sandbox, `runs show ${id}`, url, early.token)).toContain('revoked');

  const metrics = (token?: string) =>
    fetch(`${url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  expect(
    await Promise.all([undefined, node.token, bob.token].map(async (token) => (await metrics(token)).status)),
  ).toEqual([401, 403, 403]);
  expect(await (await metrics(eve.token)).text()).toMatch(/^rankwatch_agents_refused_total 2$/m);
  const listed = await sandbox.json<object[]>('token', 'list');
  expect(listed).toContainEqual({
    id: early.id,
    person: 'ada',
    role: 'user',
    createdAt: expect.any(Number),
    revokedAt: expect.any(Number),
    expiresAt: null,
    mayRunSite: false,
  });
  expect(JSON.stringify(listed) + command.stdout + command.stderr).not.toContain('rw_');
});

test('over TLS and under a base path, an agent joins, is counted, and passes the doctor', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, 'openssl');
  const { cert, key } = makeCertificate(sandbox);
  const { url } = await startHub(sandbox, '--tls-cert', cert, '--tls-key', key, '--base-path', 'hpc/rw/');
  expect(url).toMatch(/^https:\/\/127\.0\.0\.1:\d+\/hpc\/rw$/);
  await sandbox.json('token', 'create', hostname(), '--role', 'agent', '--file', 'agent.token');
  expect(statSync(join(sandbox.folder, 'agent.token')).mode & 0o777).toBe(0o600);
  const words = ['--hub', url, '--token-file', 'agent.token'];

  const untrusting = sandbox.rankwatch(['doctor', ...words]);
  expect(await untrusting.exited).toBe(1);
  expect(untrusting.stdout).toContain('NODE_EXTRA_CA_CERTS');
  const trust = { NODE_EXTRA_CA_CERTS: cert };
  await sandbox.rankwatch(['agent', ...words], trust).prints(/is connected to/);
  const doctor = sandbox.rankwatch(['doctor', '--json', ...words], trust);
  expect(await doctor.exited).toBe(0);
  const names = (JSON.parse(doctor.stdout) as { checks: { name: string }[] }).checks.map(({ name }) => name);
  expect(names).toEqual(
    expect.arrayContaining(['probe', '/dev/shm', 'ptrace', 'locked memory', 'providers', 'hub']),
  );

  const { url: local, token } = JSON.parse(
    readFileSync(join(sandbox.dataFolder, 'hub.json'), 'utf8'),
  ) as Record<string, string>;
  const metrics = await fetch(`${local}/metrics`, { headers: { authorization: `Bearer ${token}` } });
  expect(await metrics.text()).toContain(`rankwatch_host_connected{host="${hostname()}"} 1`);
  const { stderr, report } = await sandbox.watch(['true']);
  expect(stderr).toContain(`dashboard: ${url}/runs/${report.run}`);
});

test('the doctor names a folder of segments that cannot be used', async ({ sandbox }) => {
  const doctor = sandbox.rankwatch(['doctor'], { RANKWATCH_DIR: '/proc/rankwatch' });
  expect(await doctor.exited).toBe(1);
  expect(doctor.stdout).toMatch(
    /^PROBLEM +\/dev\/shm +cannot create \/proc\/rankwatch.*\n +Fix: Set RANKWATCH_DIR/m,
  );
});

test('a backup taken while the hub runs is a whole store', async ({ sandbox }) => {
  await startHub(sandbox);
  await sandbox.watch(['sh', '-c', 'exit 5']);
  sandbox.startWatch(['sleep', '600']);
  await until('both runs', async () => (await sandbox.json<object[]>('runs', 'list')).length === 2);
  expect(await sandbox.rankwatch(['backup', 'copy.db']).exited).toBe(0);
  expect(statSync(join(sandbox.folder, 'copy.db')).mode & 0o777).toBe(0o600);

  const restored = join(sandbox.folder, 'restored');
  mkdirSync(restored);
  copyFileSync(join(sandbox.folder, 'copy.db'), join(restored, 'rankwatch.db'));
  expect(await sandbox.json('runs', 'list', '--data-dir', restored)).toMatchObject([
    { status: 'lost' },
    { exitCode: 5 },
  ]);
  expect(await sandbox.json('runs', 'list')).toMatchObject([{ status: 'running' }, { exitCode: 5 }]);
});

test('captured output is kept with the run, and still goes where it went', async ({ sandbox }) => {
  const { url, token } = await sandbox.up();
  const { stdout, stderr, report } = await sandbox.watch(
    ['sh', '-c', 'seq 1000000; echo last >&2'],
    ['--capture-output'],
  );
  expect(stdout.split('\n')).toHaveLength(1_000_001);
  expect(stderr).toContain('last\n');
  const answer = await fetch(`${url}/trpc/runs.output?input={"id":"${report.run}"}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(await answer.json()).toMatchObject({
    result: { data: { end: stdout.length + 5, text: expect.stringContaining('\n999999\n') } },
  });
});

test('a hub keeps serving in 8 GB of address space', async ({ sandbox }) => {
  const bin = join(import.meta.dirname, '../../bin/rankwatch.js');
  const hub = sandbox.start([
    'sh',
    '-c',
    'ulimit -v 8000000; exec "$@" hub --port 0',
    'sh',
    process.execPath,
    bin,
  ]);
  const [, url] = await hub.prints(/listens at (\S+),/);
  await create(sandbox, 'ada', 'user');

  expect(await sandbox.json('token', 'list', '--data-dir', sandbox.dataFolder)).toHaveLength(2);
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
});
