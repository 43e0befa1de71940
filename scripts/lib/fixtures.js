/** scripts/fixtures */
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { bundleForNode } from './assemble/cli.js';
import { root } from './checkout.js';
import { outputOf, run } from './commands.js';
import { runScript, say, ScriptError } from './script.js';
import { installNodePackages } from './setup/node-packages.js';

const HELP = `Usage: scripts/fixtures CHECKOUT

Runs real jobs with the release that is built in CHECKOUT, and keeps what it stores and answers in
e2e/compat/releases/VERSION. It needs Open MPI, and takes a few minutes.`;

/**
 * The fixtures should tell nothing of this machine, so they are made in /srv, on a host and a network of their own. The
 * interface gives the stored hosts a port, and leads nowhere. The first argument is the release to copy.
 */
const ON_OWN_HOST = `
  hostname node01
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /srv
  ip link set lo up
  ip link add eth0 type veth peer name eth1
  cp -R "$0" /srv/rankwatch
  exec env -i HOME=/srv TMPDIR=/srv TZ=UTC PATH="$PATH" "$@"`;
const NAMESPACES = ['--map-root-user', '--mount', '--net', '--uts', '--pid', '--fork', '--mount-proc'];

await runScript(async (args) => {
  if (args.includes('--help')) return console.log(HELP);
  const checkout = resolve(args[0] ?? '');
  if (args.length !== 1 || !existsSync(join(checkout, 'dist/main.js')))
    throw new ScriptError('name a checkout of the release, in which scripts/build has run', 2);
  const commit = outputOf('git', ['-C', checkout, 'rev-parse', 'HEAD'])?.trim();
  if (commit === undefined) throw new ScriptError(`${checkout} is not a git checkout`, 2);
  const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
  const target = join(root, 'e2e/compat/releases', version);
  if (existsSync(target))
    throw new ScriptError(`${relative(root, target)} exists, and a release's fixtures never change`, 2);

  await installNodePackages();
  const scratch = mkdtempSync(join(tmpdir(), 'rankwatch-fixtures-'));
  try {
    await makeFixtures(checkout, commit, scratch);
    cpSync(join(scratch, 'fixtures'), target, { recursive: true });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  say(`Wrote ${relative(root, target)}`);
});

/**
 * @param {string} checkout
 * @param {string} commit
 * @param {string} scratch
 */
async function makeFixtures(checkout, commit, scratch) {
  const copy = join(scratch, 'rankwatch');
  for (const name of ['bin', 'dist', 'examples', 'package.json'])
    cpSync(join(checkout, name), join(copy, name), { recursive: true, dereference: true });
  // A running hub does not list its procedures.
  await bundleForNode([join(checkout, 'apps/hub/src/http/router.ts')], join(copy, 'dist/api'));
  // As deep as e2e/support, whose files find the cases relative to themselves.
  const bundle = join(root, 'e2e/build');
  await bundleForNode(['e2e/compat/make/main.ts'], bundle);

  const privateNames = [hostname(), homedir(), resolve(root), checkout, scratch];
  const words = [
    join(bundle, 'main.js'),
    '/srv/rankwatch',
    join(scratch, 'fixtures'),
    commit,
    ...privateNames,
  ];
  const env = { PATH: `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin` };
  run(
    'unshare',
    [...NAMESPACES, '--kill-child', 'sh', '-ec', ON_OWN_HOST, copy, process.execPath, ...words],
    {
      env,
    },
  );
}
