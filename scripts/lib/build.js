/** scripts/build, which is also the first half of scripts/start. */
import { buildParts, PART_NAMES } from './assemble/parts.js';
import { isOnPath } from './commands.js';
import { runScript, say, ScriptError } from './script.js';
import { setUpSystemPackages } from './setup/apt.js';
import { setUpCondaLibraries } from './setup/conda.js';
import { installNodePackages } from './setup/node-packages.js';
import { canCompile } from './setup/system-packages.js';

const HELP = `Usage: scripts/build [${PART_NAMES.join('] [')}]

Installs what is missing and builds those parts of dist/, or all of them.
Afterwards, \`bin/rankwatch\` works. Jobs that are being watched are not disturbed.

Example: scripts/build native cli`;

await runScript(async (args) => {
  if (args.includes('--help')) return console.log(HELP);
  const unknown = args.find((arg) => !PART_NAMES.includes(arg));
  if (unknown !== undefined) {
    throw new ScriptError(`there is no part "${unknown}"; choose from ${PART_NAMES.join(', ')}`, 2);
  }

  let parts = args.length > 0 ? args : PART_NAMES;
  if (parts.includes('native') && process.platform === 'linux') setUpSystemPackages(['build']);
  if (parts.includes('native') && !canCompile()) {
    if (args.includes('native'))
      throw new ScriptError('the probe is built only on Linux, with a C compiler and make');
    say(
      'Going on without building the probe: the hub and the dashboard work, but watching a job here needs it.',
    );
    parts = parts.filter((part) => part !== 'native');
  }
  if (parts.includes('native') && isOnPath('micromamba')) await setUpCondaLibraries(['build']);
  await installNodePackages();
  await buildParts(parts);
});
