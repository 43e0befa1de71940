/** Installs the workspace's packages with the pnpm that package.json names, which npm fetches. */
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../checkout.js';
import { AS_PROGRESS, run } from '../commands.js';
import { withLock } from '../lock.js';
import { readManifest } from '../manifest.js';
import { say } from '../script.js';

const modules = join(root, 'node_modules');
/** Lets a second start skip pnpm, and so work on a host with no route to a registry. */
const stamp = join(modules, '.installed-lockfile');

export async function installNodePackages() {
  await withLock(modules, () => {
    if (existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint()) return;
    const { packageManager = 'pnpm' } = readManifest(root);
    say(`Installing Node packages into node_modules/ with ${packageManager}`);
    const install = ['install', '--frozen-lockfile', '--ignore-scripts', '--loglevel=error'];
    run('npm', ['exec', '--yes', '--no-update-notifier', '--', packageManager, ...install], AS_PROGRESS);
    writeFileSync(stamp, fingerprint());
  });
}

function fingerprint() {
  const lockfile = readFileSync(join(root, 'pnpm-lock.yaml'));
  return createHash('sha256').update(lockfile).update(process.arch).digest('hex');
}
