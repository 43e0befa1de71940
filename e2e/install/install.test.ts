import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { openMpi } from '../support/mpi.ts';
import { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import {
  expectCompletions,
  expectDashboardServed,
  expectDeadlockFound,
  expectLicences,
  expectManPageFound,
  expectStartedByFront,
  expectWholeProbe,
  temporaryFolder,
} from './expectations.ts';
import { gitUrl, installGlobally, installWithoutCompiler, packTarball } from './npm.ts';

const tarballFolder = await mkdtemp(join(tmpdir(), 'rankwatch-install-'));
afterAll(() => rm(tarballFolder, { recursive: true }));

let packed: Promise<string> | undefined;
/** Packing builds everything, so the tests share one tarball. */
const tarball = () => (packed ??= packTarball(tarballFolder));

const WAYS = [
  { way: 'from a tarball, with -g', source: tarball, install: installGlobally },
  {
    way: 'from a tarball, into a project, with no compiler',
    source: tarball,
    install: installWithoutCompiler,
  },
  { way: 'from git, with -g', source: gitUrl, install: installGlobally },
];

for (const { way, source, install } of WAYS) {
  test(`installed ${way}, it finds a deadlock and serves the dashboard`, async ({ skip }) => {
    requireTools(skip, 'git', 'manpath', ...openMpi.tools);
    const installed = await install(await source(), await temporaryFolder());
    const sandbox = new Sandbox([installed.command]);
    onTestFinished(() => sandbox.close());

    await expectDashboardServed(sandbox);
    await expectDeadlockFound(sandbox);
    await expectStartedByFront(sandbox, installed.command);
    expectWholeProbe(installed.packageFolder);
    expectLicences(installed.packageFolder);
    expectCompletions(installed.packageFolder, installed.command);
    if (install === installGlobally) expectManPageFound(installed.command);
  });
}

test('installed from git, into a project, with no compiler, it serves the dashboard and runs a job unwatched', async ({
  skip,
}) => {
  requireTools(skip, 'git');
  const installed = await installWithoutCompiler(await gitUrl(), await temporaryFolder());
  const sandbox = new Sandbox([installed.command]);
  onTestFinished(() => sandbox.close());

  await expectDashboardServed(sandbox);
  const { status, stderr } = await sandbox.watch(['sh', '-c', 'exit 7']);
  expect(stderr).toContain('The job runs without the probe');
  expect(status).toBe(7);
});
