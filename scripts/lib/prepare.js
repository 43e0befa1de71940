/** The `prepare` script: builds dist/ when npm packs this checkout, or installs it from a git URL. */
import { lstatSync, mkdirSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { buildParts, PART_NAMES } from './assemble/parts.js';
import { root } from './checkout.js';
import { readManifest } from './manifest.js';
import { runScript, say } from './script.js';
import { installNodePackages } from './setup/node-packages.js';
import { canCompile } from './setup/system-packages.js';

const { env } = process;

/** Settings of the npm that called us, which would misdirect the npm that fetches pnpm. */
const OUTER_SETTINGS = ['global', 'location', 'prefix', 'global_prefix', 'local_prefix', 'dry_run'];

function isWorkspaceInstall() {
  const isPacking = env.npm_command === 'pack' || env.npm_command === 'publish';
  return env.npm_config_user_agent?.startsWith('pnpm') === true && !isPacking;
}

/** npm clones a git URL, runs `npm install` there (which calls us), and only then prepares what it packs. */
function isPreliminaryInstall() {
  return Boolean(env['_PACOTE_NO_PREPARE_']);
}

function isTemporaryClone() {
  return basename(root).startsWith('git-clone');
}

/**
 * Under `-g` the preliminary install is global too, and turns the destination into a link to this clone.
 * npm would unpack through the link and then delete the clone, leaving nothing installed.
 */
function restoreGlobalDestination() {
  if (env.npm_config_global !== 'true' || !env.npm_config_global_prefix) return;
  const destination = join(env.npm_config_global_prefix, 'lib/node_modules', readManifest(root).name);
  const isLink = lstatSync(destination, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(destination) !== root) return;
  unlinkSync(destination);
  mkdirSync(destination);
}

await runScript(async () => {
  if (isWorkspaceInstall() || isPreliminaryInstall()) return;
  if (isTemporaryClone()) {
    // The preliminary install chose versions without our lockfile.
    rmSync(join(root, 'node_modules'), { recursive: true, force: true });
    restoreGlobalDestination();
  }
  // Unlike a checkout, an installed package cannot gain its probe later; and npm is no place to call apt.
  const isLinux = process.platform === 'linux';
  if (isLinux && !canCompile() && !env['RANKWATCH_NO_PROBE']) {
    say(
      'Building only the hub and the dashboard. To watch jobs here, install a C compiler and make (on Debian or Ubuntu: sudo apt-get install gcc libc6-dev make), then install rankwatch again.',
    );
  }
  for (const setting of OUTER_SETTINGS) delete env[`npm_config_${setting}`];
  await installNodePackages();
  await buildParts(PART_NAMES.filter((part) => part !== 'native' || canCompile()));
});
