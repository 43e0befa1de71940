/** What judging the largest sweep costs the hub, and what its pages cost after that. The results are simulated. */
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { formatCount, limits } from '@rankwatch/core';
import type { CellResult, RunRecord } from '@rankwatch/core/sweeps';
import { seededRandom } from '@rankwatch/core/testing';
import { createHub } from '@rankwatch/hub';
import { createLogger } from '../../apps/cli/src/runtime/logger.ts';
import { listingsOf, sweepView, trendView } from '../../apps/hub/src/sweeps/views.ts';
import { figure, medianOf, repeat, tell } from './figures.ts';
import { sandbox } from './sandbox.ts';

const CELLS = Number(process.argv.find((word) => /^\d+$/.test(word)) ?? limits.sweepCells);
const SIZES = 23;
const name = 'nightly';
const random = seededRandom(1);
const open = () => createHub({ dataFolder: sandbox.dataFolder, log: createLogger() });

/** Every tenth cell is 30% slower in the last 20 runs. */
function sweepRun(index: number): [RunRecord, CellResult[]] {
  const at = index * 86_400_000;
  const cells = repeat(CELLS, (cell): CellResult => {
    const factor = cell % 10 === 0 && index >= limits.sweepRuns - 20 ? 1.3 : 1;
    const rows = repeat(SIZES, (power) => {
      const value = Number((factor * (1 + power) * (1 + 0.05 * random())).toPrecision(6));
      return { sizeBytes: 2 ** power, value, values: [value] };
    });
    const series = [{ table: 'allreduce', unit: 'us' as const, rows }];
    return {
      name: `np=${cell}`,
      values: { np: String(cell) },
      trials: [],
      series,
      context: null,
      narrowing: null,
    };
  });
  const definition = { benchmark: 'allreduce' as const, command: [], fixed: {}, nodes: null };
  const ended = { status: 'finished' as const, endedAt: at, progress: { done: 0, total: 0 }, current: null };
  return [
    {
      id: `run${index}`,
      sweep: name,
      trigger: 'schedule',
      startedAt: at,
      failingCells: 0,
      definition,
      ...ended,
    },
    cells,
  ];
}

async function elapsedMs(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

const first = await open();
await first.sweeps.catalog.ensure(name, 'bench');
for (let index = 0; index < limits.sweepRuns; index++) await first.store.sweeps.saveRun(...sweepRun(index));
tell(`Simulated: ${formatCount(CELLS)} cells of ${SIZES} sizes, in ${limits.sweepRuns} runs`);
const delays = monitorEventLoopDelay();
delays.enable();
const [usage, judgingMs] = [
  process.cpuUsage(),
  await elapsedMs(() => first.sweeps.history.judgementOf(name)),
];
const { user, system } = process.cpuUsage(usage);
figure({ key: 'judgingS', about: 'judging it, once after each run', unit: 's' }, judgingMs / 1000);
figure({ key: 'judgingCpuS', about: 'of that, on a processor', unit: 's' }, (user + system) / 1e6);
figure(
  { key: 'pauseMs', about: "the hub's longest pause meanwhile", unit: 'ms', target: { atMost: 200 } },
  delays.max / 1e6,
);
await first.close();

const { sweeps } = await open();
const looks: [string, () => Promise<unknown>][] = [
  ['the list', () => listingsOf(sweeps)],
  ['the page', () => sweepView(sweeps, { name, page: 0 })],
  ['a trend', () => trendView(sweeps, { name, cell: 'np=0', table: 'allreduce', sizeBytes: 8 })],
];
for (const [about, look] of looks) {
  figure(
    { key: `${about}, first`, about: `${about}, first after a restart`, unit: 'ms' },
    await elapsedMs(look),
  );
  const times = [];
  for (let round = 0; round < 9; round++) times.push(await elapsedMs(look));
  medianOf({ key: about, about: `${about}, at each look`, unit: 'ms', target: { atMost: 50 } }, times);
}
figure(
  { key: 'acceptMs', about: 'accepting all', unit: 'ms' },
  await elapsedMs(() => sweeps.history.accept(name, 'bench')),
);
process.exit();
