/** A store with a year of a site, the pages of sweeps, the limit on bytes, and a recording of a whole day. The runs and results are simulated. */
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { applyEvent, formatCount, type RunState } from '@rankwatch/core';
import type { CellResult, RunRecord } from '@rankwatch/core/sweeps';
import { ScriptedStep, seededRandom } from '@rankwatch/core/testing';
import { createHub, packRecording, type Hub } from '@rankwatch/hub';
import { createLogger } from '../../apps/cli/src/runtime/logger.ts';
import { figure, medianOf, repeat, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';
import { fillYear } from './store-fill.ts';
import { measureQueries } from './store-queries.ts';
import { folderBytes, measureLimit, measureWrites, MIB } from './store-writes.ts';
import { subscribe } from './subscribe.ts';

const ROUNDS = 9;
const LIMIT_MIB = 64;
const SWEEP = { runs: 200, cells: 218, sizes: 23 };
const random = seededRandom(1);
const log = createLogger();

/** Each second, each rank has moved on, and waits somewhere else. */
function live(job: ScriptedStep, seconds: number): RunState {
  for (let second = 0; second < seconds; second++) {
    for (const r of job.ranks)
      if (random() < 0.3) r.movesOn(job.clockMs).recv(0, { site: `app.c:${Math.ceil(99 * random())}` });
    job.advance();
  }
  return job.run;
}

const numbered = (run: RunState, index: number): RunState => ({
  ...run,
  owner: `user${index % 50}`,
  meta: { ...run.meta, id: `stored${index}`, name: `job ${index}`, startedAt: index * 60_000 },
  end: { outcome: 'finished', exitCode: 0, endedAt: index * 60_000 + 1 },
});

async function store(hub: Hub, run: RunState): Promise<void> {
  await hub.runs.takeIn(run);
  // It leaves memory at a tick, and this loop gives the hub's timer no turn.
  hub.runs.tick(0);
}

function sweepRun(index: number): [RunRecord, CellResult[]] {
  const at = index * 86_400_000;
  const counts = { progress: { done: 0, total: 0 }, failingCells: 0 };
  const cells = repeat(SWEEP.cells, (cell): CellResult => {
    const rows = repeat(SWEEP.sizes, (power) => {
      const value = (1 + power) * (1 + 0.05 * random());
      return { sizeBytes: 2 ** power, value, values: [value] };
    });
    return {
      name: `np=${cell}`,
      values: { np: String(cell) },
      trials: [],
      series: [{ table: 'latency', unit: 'us', rows }],
      context: null,
      narrowing: null,
    };
  });
  return [
    {
      id: `sweep${index}`,
      sweep: 'nightly',
      trigger: 'import',
      status: 'finished',
      startedAt: at,
      endedAt: at,
      current: null,
      ...counts,
    },
    cells,
  ];
}

function largeRun(): RunState {
  const run = live(new ScriptedStep(1024, 8), 60);
  applyEvent(run, { type: 'ended', end: { outcome: 'finished', exitCode: 0, endedAt: 1 } });
  return run;
}

async function year(): Promise<void> {
  const [count, folder] = [Number(options.jobs), options.folder ?? join(sandbox.folder, 'year')];
  const keptOneIn = Math.ceil(count / Number(options.runs ?? count));
  if (!existsSync(folder)) {
    mkdirSync(folder, { mode: 0o700 });
    await fillYear(folder, count, keptOneIn);
  }
  tell(
    `A year of ${formatCount(count)} simulated jobs, ${formatCount(Math.ceil(count / keptOneIn))} of them runs, in ${formatCount(Math.round(folderBytes(folder) / MIB))} MiB`,
  );
  await measureQueries(folder, count);
  await measureWrites(folder, Math.ceil(count / keptOneIn));
}

async function pages(): Promise<void> {
  const [filling, large] = [await createHub({ dataFolder: sandbox.dataFolder, log }), largeRun()];
  for (let index = 0; index < ROUNDS; index++) await store(filling, numbered(large, index));
  await filling.sweeps.catalog.ensure('nightly', 'bench');
  for (let index = 0; index < SWEEP.runs; index++) await filling.store.sweeps.saveRun(...sweepRun(index));
  tell(`${formatCount(SWEEP.runs * SWEEP.cells * SWEEP.sizes)} simulated results of a sweep`);
  await filling.sweeps.history.judgementOf('nightly');
  await filling.close();

  const hub = await sandbox.up();
  const queries: [string, string, (round: number) => object | undefined][] = [
    ['a stored run of 1,024 ranks, not yet opened', 'runs.follow', (round) => ({ id: `stored${round}` })],
    ['the sweeps', 'sweeps.followList', () => undefined],
    ["a sweep's heat map", 'sweeps.follow', (page) => ({ name: 'nightly', page: page % 5 })],
    ['two of its runs compared', 'sweeps.follow', (round) => ({ name: 'nightly', against: `sweep${round}` })],
    [
      'a trend',
      'sweeps.followTrend',
      (cell) => ({ name: 'nightly', cell: `np=${cell}`, table: 'latency', sizeBytes: 8 }),
    ],
  ];
  for (const [about, path, inputOf] of queries) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const startedAt = performance.now();
      await new Promise<void>((done) => {
        const end: () => void = subscribe(hub, path, inputOf(round), () => done(end()));
      });
      times.push(performance.now() - startedAt);
    }
    medianOf({ key: about, about, unit: 'ms', target: { atMost: 200 } }, times);
  }
}

async function limit(): Promise<void> {
  const large = largeRun();
  const folder = join(sandbox.folder, 'limited');
  const limited = await createHub({
    dataFolder: folder,
    log,
    retention: { bytes: LIMIT_MIB * MIB },
  });
  let peakBytes = 0;
  for (let index = 0, count = (3 * LIMIT_MIB * MIB) / packRecording(large).length; index < count; index++) {
    await store(limited, numbered(large, index));
    peakBytes = Math.max(peakBytes, folderBytes(folder));
  }
  figure(
    {
      key: 'diskMiB',
      about: `the data folder's peak, given three times its ${LIMIT_MIB} MiB`,
      unit: 'MiB',
      target: { atMost: LIMIT_MIB },
    },
    peakBytes / MIB,
  );
  await limited.close();
  await measureLimit(join(sandbox.folder, 'small-runs'), LIMIT_MIB);
}

function recording(): void {
  const day = new ScriptedStep(64, 4);
  for (const [hours, more] of [
    [1, 1],
    [6, 5],
    [24, 18],
  ] as const)
    figure(
      {
        key: `recording${hours}hKiB`,
        about: `the recording of 64 restless ranks after ${hours} h`,
        unit: 'KiB',
      },
      packRecording(live(day, more * 3600)).length / 1024,
    );
}

const parts = { year, pages, limit, recording };
const { values: options, positionals: words } = parseArgs({
  allowPositionals: true,
  options: {
    jobs: { type: 'string', default: '2000000' },
    runs: { type: 'string' },
    folder: { type: 'string' },
    json: { type: 'boolean' },
  },
});
if (
  [options.jobs, options.runs ?? options.jobs].some((count) => !/^[1-9]\d{3,}$/.test(count)) ||
  words.some((word) => !(word in parts))
) {
  console.error(
    `--jobs and --runs must be 1000 or more, and each word one of ${Object.keys(parts).join(', ')}`,
  );
  process.exit(2);
}
for (const [word, part] of Object.entries(parts))
  if (words.length === 0 || words.includes(word)) await part();
process.exit();
