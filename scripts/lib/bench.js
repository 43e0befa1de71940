/** scripts/bench */
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { bundleForNode } from './assemble/cli.js';
import { buildParts } from './assemble/parts.js';
import { dist, root } from './checkout.js';
import { run } from './commands.js';
import { make } from './make.js';
import { runScript, ScriptError } from './script.js';
import { setUpSystemPackages } from './setup/apt.js';
import { setUpCondaLibraries } from './setup/conda.js';
import { installNodePackages } from './setup/node-packages.js';

const HELP = `Usage: scripts/bench NAME [ARGUMENTS] [--json]

  probe [WORD...]                   what watching costs a real job; words choose among calls, latency, job, start, watch, hpcc, lammps
  agent                             one agent's load, with 128 real ranks
  always-on [WORD...]               what site mode costs, under real Slurm, as root; words choose among start, agent, lammps
  fleet [--agents N] [--ranks N] [--runs N] [--stalls N]
                                    one hub, under 256 simulated agents with 16,384 ranks
  site [--agents N] [--jobs N] [--ranks N] [--dashboards N] [--stalls N] [--stall-after SECONDS]
       [--hang mount|switch] [--profile FOLDER] [WORD...]
                                    one hub, under 10,000 simulated site agents with 2,000 jobs; words choose among stalls, kill, hang
  diagnosis [RANKS...] [WORD...]    from simulated agents' messages to the finding; words choose among the stalls, such as halo
  coordinator [--percent N]         what frames and ticks cost, for 2,000 simulated jobs and for one of a million ranks
  proof                             how soon a real deadlock is proven
  store [--jobs N] [--runs N] [--folder DIR] [WORD...]
                                    searches, usage and writing with a year of 2,000,000 simulated jobs, which DIR keeps for the next time;
                                    words choose among year, pages, limit, recording
  small-inputs                      a hub's answers and memory, while one user sends what is short but costly
  sweeps                            how well regressions are found, on simulated series
  sweep-history [CELLS]             what judging the largest sweep, and its pages, cost the hub
  time [--runs N] [WORD...]         sampled time against real programs; words choose among computing, sleeping, slow, balanced, cost
  time-simulated [--runs N] [RANKS...]
                                    how well slow ranks are found through the noise of sampling, for half an hour
  time-scale [site|step] [--share N]
                                    what time costs a hub, for a simulated site and a step of a million ranks, or for a share of them
  links                             what a look at the ranks' sockets and the host's ports costs
  soak [--minutes N]                real programs for 20 minutes: findings, results and memory
  soak site [--minutes N]           the same in site mode, under real Slurm with two users, as root
  large-job [--hosts N] [--ranks N] [--rounds N] [WORD...]
                                    a real job of 256 ranks on 16 hosts that hangs, as root; words choose among deadlock,
                                    computes, packets, crash, like-ranks
  web [--minutes N]                 the dashboard on 1,000,000 made-up ranks, and on 16,384 simulated ones for 10 minutes
  transport [--rounds N] [--minutes N] [WORD...]
                                    the core against MPI and the machine, for half an hour; words choose comparisons;
                                    each that tells near from far processors tries for up to 10 minutes to get its rounds

Each sets up what is missing, and wants a machine that does nothing else. All but web and transport take --json.

Example: scripts/bench fleet --agents 512 --ranks 32768 --json`;

/** Those in e2e/bench, and whether each runs MPI jobs. */
const PROGRAMS = new Map(
  Object.entries({
    probe: true,
    agent: true,
    'always-on': true,
    fleet: true,
    site: true,
    proof: true,
    soak: true,
    'large-job': true,
    time: true,
    links: true,
    coordinator: false,
    diagnosis: false,
    store: false,
    'small-inputs': false,
    'sweep-history': false,
    sweeps: false,
    'time-scale': false,
    'time-simulated': false,
  }),
);

/** Some of the programs listen on every interface, and Open MPI 5 refuses loopback while there is another. */
const ON_LOOPBACK_ONLY = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

await runScript(async ([suite = '', ...args]) => {
  if ([suite, ...args].includes('--help')) return console.log(HELP);
  if (suite === 'web') return await benchWeb(args);
  if (suite !== 'transport' && !PROGRAMS.has(suite))
    throw new ScriptError(`name a benchmark: ${[...PROGRAMS.keys()].join(', ')}, web or transport`, 2);
  const runsJobs = PROGRAMS.get(suite) ?? true;
  const name = suite === 'soak' && args.includes('site') ? 'soak-site' : suite;
  // They make namespaces of their own, with no route out.
  const makesHosts = ['always-on', 'large-job', 'soak-site'].includes(name);
  setUpSystemPackages(makesHosts ? ['build', 'bench', 'cluster'] : runsJobs ? ['build', 'bench'] : ['build']);
  if (runsJobs) await setUpCondaLibraries(['bench']);
  await installNodePackages();
  await buildParts(['native', 'cli']);
  if (suite === 'transport') make('build/rankwatch-limits');
  const program =
    suite === 'transport' ? join(import.meta.dirname, 'measure/transport.js') : await bundle(name);
  const words = ['--max-old-space-size=6144', program, ...args];
  if (runsJobs && !makesHosts) run('unshare', [...ON_LOOPBACK_ONLY, process.execPath, ...words]);
  else run(process.execPath, words);
});

/**
 * The folder is as deep as e2e/support, whose files find the product relative to themselves.
 * @param {string} name
 */
async function bundle(name) {
  const outdir = join(root, 'e2e/build');
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(outdir);
  symlinkSync(join(dist, 'node_modules'), join(outdir, 'node_modules'));
  await bundleForNode(
    [`e2e/bench/${name}.ts`, 'e2e/bench/simulator.ts', 'e2e/bench/site/site-simulator.ts'],
    outdir,
  );
  return join(outdir, `${name}.js`);
}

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
