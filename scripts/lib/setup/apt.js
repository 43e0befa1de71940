/** Installs missing system packages where that is allowed, and says what to run where it is not. */
import { AS_PROGRESS, isOnPath, outputOf, run } from '../commands.js';
import { say, ScriptError } from '../script.js';
import { missingPackages } from './system-packages.js';
import { isOnlyUnpacked, putUnpackedOnPath, unpack } from './unpacked.js';

/** A machine that has just booted is often still running its own apt. */
const WAIT_FOR_OTHER_APT = ['-o', 'DPkg::Lock::Timeout=120'];

/**
 * Never fails: the caller decides what still works.
 * @param {import('./system-packages.js').Purpose[]} purposes
 * @returns {string[]} the packages that are still missing
 */
export function setUpSystemPackages(purposes) {
  putUnpackedOnPath();
  const missing = missingPackages(purposes);
  if (missing.length === 0) return [];
  say('These system packages are missing:', ...missing.map(({ name, why }) => `  ${name.padEnd(17)} ${why}`));

  if (!isOnPath('apt-get')) {
    say("There is no apt-get here. Install this system's equivalents, or load their modules.");
    return namesOf(missing);
  }
  const prefix = rootPrefix();
  const installable = namesOf(missing).filter((name) => !isOnlyUnpacked(name));
  // One unreachable source fails the update, though the lists at hand may be all that is needed.
  if (prefix) tryApt(prefix, ['update', '-qq']);
  if (installable.length > 0) install(prefix, installable);
  namesOf(missing).filter(isOnlyUnpacked).forEach(unpack);

  const remaining = namesOf(missingPackages(purposes));
  if (remaining.length > 0) {
    const command = `sudo apt-get update && sudo apt-get install --no-install-recommends ${remaining.join(' ')}`;
    say('An administrator can install them with:', `  ${command}`);
  }
  return remaining;
}

/** @param {{ name: string }[]} packages */
function namesOf(packages) {
  return [...new Set(packages.map(({ name }) => name))];
}

/** @returns {string[] | undefined} the words that run a command as root, if there is a way */
function rootPrefix() {
  if (process.getuid?.() === 0) return [];
  if (outputOf('sudo', ['-n', 'apt-get', '--version']) !== undefined) return ['sudo', '-n'];
  // sudo may ask for a password only where someone can see the question and answer it.
  return isOnPath('sudo') && process.stdin.isTTY && process.stderr.isTTY ? ['sudo'] : undefined;
}

/**
 * @param {string[] | undefined} prefix
 * @param {string[]} names
 */
function install(prefix, names) {
  if (!prefix) return say('This user cannot install packages.');
  say(`Installing them with ${[...prefix, 'apt-get'].join(' ')}.`);
  tryApt(prefix, ['install', '-qq', '--yes', '--no-install-recommends', ...WAIT_FOR_OTHER_APT, ...names]);
}

/**
 * @param {string[]} prefix
 * @param {string[]} args
 */
function tryApt(prefix, args) {
  const [command = 'apt-get', ...rest] = [...prefix, 'apt-get', ...args];
  try {
    run(command, rest, { ...AS_PROGRESS, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } });
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    say(`warning: ${error.message}`);
  }
}
