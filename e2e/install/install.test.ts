import { readFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { gitUrl, installGlobally, installInProject, packTarball } from './npm.ts';

const WAYS = [
  { way: 'from a tarball, with -g', source: packTarball, install: installGlobally },
  { way: 'from a tarball, into a project', source: packTarball, install: installInProject },
  { way: 'from git, with -g', source: gitUrl, install: installGlobally },
  { way: 'from git, into a project', source: gitUrl, install: installInProject },
];

async function temporaryFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'rankwatch-install-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

async function expectDeadlockFound(sandbox: Sandbox) {
  const job = launch(openMpi, 4, compileCase(openMpi, 'send_send_eager.c', sandbox.folder));
  // `any`, so that a missed proof fails the test instead of leaving the ranks to spin.
  const { status, report, stderr } = await sandbox.watch(job, ['--abort-on', 'any', '--stall-after', '30s']);
  expect(status, stderr).toBe(124);
  expect(report).toMatchObject({
    outcome: 'aborted',
    watchedRanks: 4,
    findings: [{ kind: 'deadlock', certainty: 'proven', culprits: [1, 2] }],
  });
}

async function expectDashboardServed(sandbox: Sandbox) {
  const hub = await sandbox.up();
  const page = await (await fetch(hub.url)).text();
  const assets = [...page.matchAll(/(?:src|href)="(.+?)"/g)].map(([, path]) => new URL(path!, hub.url));
  expect(assets.map(String)).toContainEqual(expect.stringMatching(/\.js$/));
  for (const asset of assets) {
    const response = await fetch(asset);
    await response.arrayBuffer();
    expect(response.status, asset.href).toBe(200);
  }
  expect(await hub.command.kill('SIGTERM')).toBe(0);
}

function expectLicences(packageFolder: string) {
  const licences = readFileSync(join(packageFolder, 'dist/THIRD_PARTY_LICENSES.md'), 'utf8');
  // One that is bundled into the command, one into the dashboard, and one that is copied.
  for (const name of ['fastify', 'react-dom', 'koffi']) expect(licences).toContain(`\n## ${name} `);
}

for (const { way, source, install } of WAYS) {
  test(`installed ${way}, it finds a deadlock and serves the dashboard`, async ({ skip }) => {
    requireTools(skip, 'git', ...openMpi.tools);
    const installed = await install(await source(await temporaryFolder()), await temporaryFolder());
    const sandbox = new Sandbox([installed.command]);
    onTestFinished(() => sandbox.close());

    await expectDashboardServed(sandbox);
    await expectDeadlockFound(sandbox);
    expectLicences(installed.packageFolder);
  });
}
