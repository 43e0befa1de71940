/** How often steps are found and dated rightly, and how often a clean sweep raises an alarm, on simulated series. */
import { raisesAlarm, seededRandom, startsFound, type Simulation } from '@rankwatch/core/testing';
import { repeat, shareOf, tell, type Measure } from './figures.ts';

const STEPPED_SWEEPS = 4000;
const CLEAN_SWEEPS = 10_000;
/** Not one that the thresholds were chosen on, which would flatter them. */
const random = seededRandom(20_270);

function measure(what: Measure, count: number, holds: () => boolean): void {
  shareOf(what, repeat(count, holds).filter(Boolean).length, count);
}

function measureSteps(simulation: Simulation, key: string, stepping: number): void {
  const { runsBefore, sizes } = simulation;
  const [suffix, where] = stepping === 1 ? [`${key}OneSize`, 'one size'] : [key, 'all sizes'];
  const count = STEPPED_SWEEPS / (sizes > 3 && stepping > 1 ? 4 : 1);
  const startsOf = (factor: number, runs: number[]) =>
    startsFound(simulation, { factor, sizes: stepping }, runs).flat();
  measure(
    {
      key: `dated${suffix}`,
      about: `30% in ${where}: found and dated after 3 runs`,
      target: { atLeast: 95 },
    },
    count / 2,
    () => startsOf(1.3, [3])[0] === runsBefore,
  );
  measure(
    {
      key: `found${suffix}`,
      about: `10% in ${where}: found within 3 further runs`,
      ...(runsBefore >= 15 && { target: { atLeast: 95 } }),
    },
    count,
    () => startsOf(1.1, [3, 4]).some((start) => start !== undefined),
  );
}

const measureAlarms = (simulation: Simulation, key: string, about: string): void =>
  measure({ key: `alarms${key}`, about, target: { atMost: 1 } }, CLEAN_SWEEPS, () => raisesAlarm(simulation));

for (const sizes of [3, 100]) {
  for (const runsBefore of [10, 15, 30]) {
    const [simulation, key] = [{ random, sizes, runsBefore }, `${sizes}Sizes${runsBefore}Runs`];
    tell(`Simulated: 3% noise, 2% spikes, ${sizes} sizes, ${runsBefore} earlier runs`);
    for (const stepping of [sizes, 1]) measureSteps(simulation, key, stepping);
    measureAlarms(simulation, key, 'clean sweeps with any alarm');
    measureAlarms(
      { ...simulation, repeats: 5, hasBadNight: true },
      `${key}BadNight`,
      'the same, with 5 repeats and a bad night',
    );
  }
}

tell('Simulated: clean sweeps of other kinds with any alarm, 23 sizes, 10 earlier runs');
const usual = { random, sizes: 23, runsBefore: 10 };
measureAlarms({ ...usual, spikeRate: 0.05 }, 'ManySpikes', '5% spikes');
measureAlarms({ ...usual, hasBadNight: true }, 'BadNightAndSpikes', 'a bad night, with no repeats');
measureAlarms({ ...usual, runNoise: 0.08 }, 'CommonNoise', '8% more noise, which all sizes of a run share');
measureAlarms(
  { ...usual, noiseOf: (size) => 0.01 * 10 ** (size / 22) },
  'UnequalNoise',
  'noise from 1% to 10%, by size',
);
measureAlarms(
  { ...usual, runsBefore: 2, repeats: 5, hasBadNight: true },
  'Young',
  '2 earlier runs, 5 repeats and a bad night',
);
for (const percent of [10, 40])
  measure(
    { key: `alarmsSlowMode${percent}`, about: `a slow mode in ${percent}% of the runs` },
    CLEAN_SWEEPS,
    () => raisesAlarm({ ...usual, slowModeRate: percent / 100 }),
  );
