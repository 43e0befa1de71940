import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, onTestFinished, test } from 'vitest';
import { openMpi } from '../support/mpi.ts';
import { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import {
  expectDashboardServed,
  expectDeadlockFound,
  expectLicences,
  temporaryFolder,
} from './expectations.ts';
import { gitUrl, installGlobally, installInProject, packTarball } from './npm.ts';

const tarballFolder = await mkdtemp(join(tmpdir(), 'rankwatch-install-'));
afterAll(() => rm(tarballFolder, { recursive: true }));

let packed: Promise<string> | undefined;
/** Packing builds everything, so the tests share one tarball. */
const tarball = () => (packed ??= packTarball(tarballFolder));

const WAYS = [
  { way: 'from a tarball, with -g', source: tarball, install: installGlobally },
  { way: 'from a tarball, into a project', source: tarball, install: installInProject },
  { way: 'from git, with -g', source: gitUrl, install: installGlobally },
  { way: 'from git, into a project', source: gitUrl, install: installInProject },
];

for (const { way, source, install } of WAYS) {
  test(`installed ${way}, it finds a deadlock and serves the dashboard`, async ({ skip }) => {
    requireTools(skip, 'git', ...openMpi.tools);
    const installed = await install(await source(), await temporaryFolder());
    const sandbox = new Sandbox([installed.command]);
    onTestFinished(() => sandbox.close());

    await expectDashboardServed(sandbox);
    await expectDeadlockFound(sandbox);
    expectLicences(installed.packageFolder);
  });
}
