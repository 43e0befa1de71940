/** How often sampling alone names a slow rank, or hides one, and how far it moves the figures. No rank is real. */
import { parseArgs } from 'node:util';
import { timeEvents, writeRecording } from '@rankwatch/core';
import { READ_EVERY_MS, TimedStep, type Behaviours } from '@rankwatch/core/testing';
import { figure, repeat, shareOf, tell } from './figures.ts';

const RUN_MS = 30_000;
const RANKS_A_HOST = 128;
const RUNS_BY_SIZE = new Map([
  [4, 2000],
  [128, 1000],
  [16_384, 400],
]);
const { values, positionals } = parseArgs({
  options: { runs: { type: 'string' }, json: { type: 'boolean' } },
  allowPositionals: true,
});
const SIZES = positionals.map(Number);
/** Not one that the thresholds were chosen on. */
let seed = 170_000;

/** It is judged after every reading, as a live step is. */
function simulate(size: number, behaviours: Behaviours): { named: Set<number>; job: TimedStep } {
  const job = new TimedStep(size, Math.ceil(size / RANKS_A_HOST), seed++);
  const named = new Set<number>();
  for (let ms = 0; ms < RUN_MS; ms += READ_EVERY_MS)
    for (const { culprits } of job.read(behaviours).advice()) for (const rank of culprits) named.add(rank);
  for (const event of timeEvents(job.time, READ_EVERY_MS)) job.apply(event);
  return { named, job };
}

function errorOf({ step }: TimedStep, average: number, greatest: number): number {
  const { loadBalance, communication, parallel } = step.timeTotal!.efficiency!;
  const errors = [
    loadBalance.value - average / greatest,
    communication.value - greatest,
    parallel.value - average,
  ];
  return Math.max(...errors.map(Math.abs));
}

for (const size of SIZES.length > 0 ? SIZES : RUNS_BY_SIZE.keys()) {
  const runs = Number(values.runs ?? RUNS_BY_SIZE.get(size) ?? 100);
  tell(`${size.toLocaleString('en')} simulated ranks, half of their time useful, for 30 s`);
  const balanced = repeat(runs, () => {
    const { named, job } = simulate(size, () => 0.5);
    return { isQuiet: named.size === 0, error: errorOf(job, 0.5, 0.5) };
  });
  const slowed = repeat(Math.ceil(runs / 4), () => {
    const { named, job } = simulate(size, (rank) => (rank === 1 ? 0.65 : 0.5));
    return { isFound: [...named].join() === '1', error: errorOf(job, 0.5 + 0.15 / size, 0.65) };
  });
  shareOf(
    { key: `quiet${size}`, about: 'balanced runs with no advisory', target: { atLeast: 99 } },
    balanced.filter(({ isQuiet }) => isQuiet).length,
    balanced.length,
  );
  shareOf(
    {
      key: `found${size}`,
      about: 'runs that name a rank 1.3 times slower, and no other',
      target: { atLeast: 95 },
    },
    slowed.filter(({ isFound }) => isFound).length,
    slowed.length,
  );
  const errors = [...balanced, ...slowed].map(({ error }) => error);
  shareOf(
    { key: `within${size}`, about: 'runs with all three figures within 0.05' },
    errors.filter((error) => error <= 0.05).length,
    errors.length,
  );
}

tell('A simulated day of 16 ranks');
const day = new TimedStep(16, 2).pass(86_400, (rank) => (rank === 1 ? 0.9 : 0.6));
const lines = writeRecording(day.run)
  .split('\n')
  .filter((line) => line.startsWith('{"type":"time'));
figure(
  { key: 'dayKiB', about: 'time in its recording, before gzip', unit: 'KiB' },
  Math.round(lines.join().length / 1024),
);
