/** `scripts/bench transport`, once it is set up. docs/performance.md has the method and the figures. */
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus as processors, release, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runScript, ScriptError } from '../script.js';
import { fiPingpong, killedRank, limit, mpi, osu, product, ranksOf } from './contenders.js';
import { describeByMode, FAR_FROM_US, raceByMode } from './modes.js';
import { buildForMpiLibraries, MPI_SETTINGS } from './mpi-libraries.js';
import { clearlySlower, describeRatio, describeSeries, race } from './race.js';
import { median } from './statistics.js';

/**
 * @typedef {import('./contenders.js').Work} Work
 * @typedef {import('./race.js').Target} Target
 * @typedef {{ rounds: number, limitMs: number, cpus: number[], libraries: import('./mpi-libraries.js').MpiLibrary[] }} Setting
 * @typedef {(setting: Setting) => Promise<string[]> | string[]} Comparison
 */

const MIB = 2 ** 20;
const SCREENING_ROUNDS = 3;
const OFI = ['--transport', 'ofi', '--provider', 'tcp'];
const TRANSPORTS = [['--transport', 'shm'], ['--transport', 'tcp'], OFI];

/** Each takes a few tenths of a second: long enough to even out, short enough to stay neighbours. */
const WORK = {
  latency: { benchmark: 'latency', bytes: 8, iterations: 1_000_000 },
  rate: { benchmark: 'message-rate', bytes: 8, iterations: 40_000 },
  bandwidth: { benchmark: 'bandwidth', bytes: MIB, iterations: 60 },
  // The bare socket has no agent starting up beside it, so this warm-up outlasts that.
  socketLatency: { benchmark: 'latency', bytes: 8, iterations: 20_000, warmup: 30_000 },
  socketBandwidth: { benchmark: 'bandwidth', bytes: MIB, iterations: 20 },
};

const unitOf = (/** @type {Work} */ { benchmark }) =>
  ({ latency: 'us', bandwidth: 'MB/s' })[benchmark] ?? 'msg/s';

/**
 * @typedef {object} Goal
 * @property {Target} target against the fastest library
 * @property {Parameters<typeof limit>[0]} [limitName]
 * @property {Target} [limitTarget]
 * @property {boolean} [isByMode] for work whose speed is that of the cache lines between the two processors
 */

/**
 * @param {'shm' | 'tcp'} transport
 * @param {Work} work
 * @param {Goal} goal
 * @returns {Comparison}
 */
function againstMpi(transport, work, { target, limitName, limitTarget, isByMode }) {
  function describe(/** @type {import('./race.js').Series[]} */ all) {
    const [core, ...others] = all;
    const physical = limitName && others.pop();
    const sign = 'atMost' in target ? 1 : -1;
    const [fastest] = others.toSorted((a, b) => sign * (median(a.values) - median(b.values)));
    return [
      ...all.map((series) => describeSeries(series, unitOf(work))),
      core && fastest ? describeRatio(core, fastest, target) : '  no MPI library was found',
      ...(core && physical ? [describeRatio(core, physical, limitTarget)] : []),
    ];
  }
  return async ({ rounds, limitMs, cpus, libraries }) => {
    const core = product('core', work, ['--transport', transport]);
    const rivals = libraries.map((library) => mpi(library, work, transport, cpus));
    const limits = limitName ? [limit(limitName, cpus)] : [];
    if (!isByMode) return describe(await race([core, ...rivals, ...limits], rounds));

    // A slow library's measurement outlasts most modes, and would keep rounds from becoming whole.
    const slower = clearlySlower(await race(rivals, SCREENING_ROUNDS), target);
    const others = rivals.filter((rival) => !slower.some(({ name }) => name === rival.name));
    const lineUs = limit('cache-line', cpus).measure;
    return [
      ...describeByMode(
        await raceByMode([core, ...others, ...limits], lineUs, { rounds, limitMs }),
        describe,
      ),
      ...slower.map(
        (series) =>
          `${describeSeries(series, unitOf(work))}  in ${SCREENING_ROUNDS} rounds of any mode, and too slow to go on`,
      ),
    ];
  };
}

/**
 * Compares the first contender with each of the others.
 * @param {Work} work
 * @param {import('./contenders.js').Contender[]} contenders
 * @param {number} rounds
 * @param {Target} [target]
 */
async function duel(work, contenders, rounds, target) {
  const all = await race(contenders, rounds);
  const [ours, ...others] = all;
  const ratios = ours ? others.map((theirs) => describeRatio(ours, theirs, target)) : [];
  return [...all.map((series) => describeSeries(series, unitOf(work))), ...ratios];
}

/** @type {Comparison} */
function againstFiPingpong({ rounds, cpus }) {
  const work = WORK.socketLatency;
  return duel(work, [product('core', work, OFI), fiPingpong(work, cpus)], rounds, { atMost: 1.1 });
}

/**
 * All run on the same library. `--engine mpi` is watched, so its ratio to a watched OSU should be 1.
 * @param {Work} work
 * @returns {Comparison}
 */
function againstOsu(work) {
  return ({ rounds, cpus }) => {
    const prefix = process.env.RANKWATCH_TEST_OSU;
    if (!prefix) return ['  skipped: MVAPICH, which brings OSU, is missing'];
    const ours = product('--engine mpi', work, ['--engine', 'mpi'], {
      RANKWATCH_MPICC: join(prefix, 'bin/mpicc'),
    });
    return duel(work, [ours, ...osu(prefix, work, cpus)], rounds);
  };
}

/** @type {Comparison} */
function memory() {
  return TRANSPORTS.flatMap((words) =>
    [2, 16].map((np) => {
      const ranks = ranksOf([
        'alltoall',
        '--np',
        String(np),
        '--sizes',
        '1:256K',
        '--iterations',
        '20',
        '--warmup',
        '0',
        ...words,
      ]);
      const usedMiB = Math.max(...ranks.map(({ residentBytes }) => residentBytes)) / MIB;
      const allowedMiB = 4 + (np - 1) / 4;
      const name = `${words[1]}, ${np} ranks`.padEnd(32);
      return `  ${name}${usedMiB.toFixed(2)} MiB  target at most ${allowedMiB}: ${usedMiB <= allowedMiB ? 'met' : 'MISSED'}`;
    }),
  );
}

/** @type {Record<string, Comparison>} */
const COMPARISONS = {
  'shm, 8 B latency': againstMpi('shm', WORK.latency, {
    target: { atMost: 0.8 },
    limitName: 'cache-line',
    isByMode: true,
  }),
  'shm, 8 B message rate': againstMpi('shm', WORK.rate, { target: { atLeast: 1.5 }, isByMode: true }),
  'shm, 1 MiB bandwidth': againstMpi('shm', WORK.bandwidth, {
    target: { atLeast: 1.1 },
    limitName: 'memcpy',
  }),
  'tcp, 8 B latency': againstMpi('tcp', WORK.socketLatency, {
    target: { atMost: 1 },
    limitName: 'socket',
    limitTarget: { atMost: 1.15 },
  }),
  'tcp, 1 MiB bandwidth': againstMpi('tcp', WORK.socketBandwidth, { target: { atLeast: 1 } }),
  'ofi, 8 B latency': againstFiPingpong,
  'OSU, 8 B latency': againstOsu(WORK.latency),
  'OSU, 8 B message rate': againstOsu(WORK.rate),
  'OSU, 1 MiB bandwidth': againstOsu(WORK.bandwidth),
  'resident memory of a rank': memory,
  'time to end a run whose rank was killed': async () =>
    (await race(TRANSPORTS.map(killedRank), 5)).map((series) => describeSeries(series, 'ms')),
};

await runScript(async (args) => {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    strict: false,
    options: { rounds: { type: 'string', default: '21' }, minutes: { type: 'string', default: '10' } },
  });
  const rounds = Number(values.rounds);
  const limitMs = Number(values.minutes) * 60_000;
  const chosen = Object.entries(COMPARISONS).filter(([name]) =>
    positionals.every((word) => name.includes(word)),
  );
  if (!Number.isInteger(rounds) || rounds < 1)
    throw new ScriptError('--rounds takes a whole number from 1', 2);
  if (!(limitMs > 0)) throw new ScriptError('--minutes takes a number above 0', 2);
  if (chosen.length === 0) throw new ScriptError(`choose from: ${Object.keys(COMPARISONS).join('; ')}`, 2);

  const folders = [tmpdir(), '/dev/shm'].map((parent) => mkdtempSync(join(parent, 'rankwatch-bench-')));
  const [folder = '', segments] = folders;
  Object.assign(process.env, MPI_SETTINGS, {
    RANKWATCH_DATA_DIR: folder,
    XDG_CACHE_HOME: folder,
    RANKWATCH_DIR: segments,
  });
  try {
    const cpus = ranksOf(['barrier']).map(({ cpu }) => cpu);
    const setting = { rounds, limitMs, cpus, libraries: buildForMpiLibraries(folder) };
    console.log(
      `${processors()[0]?.model}, processors ${cpus.join(' and ')} of ${processors().length}, Linux ${release()}`,
    );
    console.log(
      `Medians of ${rounds} interleaved rounds (lowest to highest), and ratios [95% confidence interval].`,
    );
    console.log(
      `The processors are far while a cache line takes ${FAR_FROM_US} us or more between them, and else near.`,
    );
    for (const [name, compare] of chosen) console.log(['', name, ...(await compare(setting))].join('\n'));
  } finally {
    for (const each of folders) rmSync(each, { recursive: true, force: true });
  }
});
