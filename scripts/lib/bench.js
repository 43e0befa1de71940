/** scripts/bench */
import { join } from 'node:path';
import { buildParts } from './assemble/parts.js';
import { root } from './checkout.js';
import { run } from './commands.js';
import { make } from './make.js';
import { runScript, ScriptError } from './script.js';
import { setUpSystemPackages } from './setup/apt.js';
import { setUpCondaLibraries } from './setup/conda.js';
import { installNodePackages } from './setup/node-packages.js';

const HELP = `Usage: scripts/bench transport [--rounds N] [WORD...]
       scripts/bench diagnosis
       scripts/bench web [--minutes N]

All set up what is missing. diagnosis times how soon a deadlock is proven, and takes a minute.

web opens a run of 16,384 simulated ranks in Chromium, and follows it for 10 minutes.

transport compares the transport core with every MPI library that it finds and with what the
machine itself can do. It takes about 20 minutes, and wants a machine that does nothing else.
Words choose the comparisons whose names have all of them.

Example: scripts/bench transport --rounds 9 shm latency`;

/** Some of the programs listen on every interface, and Open MPI 5 refuses loopback while there is another. */
const ON_LOOPBACK_ONLY = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

await runScript(async ([suite, ...args]) => {
  if ([suite, ...args].includes('--help')) return console.log(HELP);
  if (suite === 'web') return await benchWeb(args);
  if (suite !== 'transport' && suite !== 'diagnosis')
    throw new ScriptError('name the benchmarks to run: transport, diagnosis or web', 2);
  setUpSystemPackages(['build', 'bench']);
  if (suite === 'transport') await setUpCondaLibraries(['bench']);
  await installNodePackages();
  await buildParts(['native', 'cli']);
  make('build/rankwatch-limits');
  run('unshare', [
    ...ON_LOOPBACK_ONLY,
    process.execPath,
    join(import.meta.dirname, `measure/${suite}.js`),
    ...args,
  ]);
});

/** @param {string[]} args */
async function benchWeb(args) {
  const [, minutes] = /^--minutes[ =](\d+)$/.exec(args.join(' ') || '--minutes 10') ?? [];
  if (minutes === undefined) throw new ScriptError('web takes only --minutes, with a whole number', 2);
  setUpSystemPackages(['web-bench']);
  await installNodePackages();
  await buildParts(['cli', 'web']);
  const cwd = join(root, 'e2e');
  const env = { ...process.env, RANKWATCH_BENCH_MINUTES: minutes };
  run(join(cwd, 'node_modules/.bin/playwright'), ['test', '--config', 'bench'], { cwd, env });
}
