/** How often regressions are found, and how often a clean sweep raises an alarm, on simulated series. */
import { raisesAlarm, seededRandom, shareFound } from '@rankwatch/core/testing';
import { repeat, shareOf, tell } from './figures.ts';

const STEPPED_SWEEPS = 40;
const CLEAN_SWEEPS = 6000;
/** Not one that the thresholds were chosen on, which would flatter them. */
const SEED = 20_261;

for (const [runsBefore, spikes] of [
  [30, 2],
  [30, 5],
  [15, 2],
] as const) {
  const simulation = { random: seededRandom(SEED), runsBefore, spikeRate: spikes / 100 };
  const key = `${runsBefore}Runs${spikes}PercentSpikes`;
  tell(`Simulated: 3% noise, ${spikes}% spikes, ${runsBefore} runs of history`);
  const found = repeat(STEPPED_SWEEPS, () => Math.round(100 * shareFound(simulation)));
  shareOf(
    { key: `found${key}`, about: '10% steps found within 3 further runs', target: { atLeast: 95 } },
    found.reduce((sum, count) => sum + count),
    100 * STEPPED_SWEEPS,
  );
  shareOf(
    { key: `alarms${key}`, about: 'clean runs of 100 series with any alarm', target: { atMost: 1 } },
    repeat(CLEAN_SWEEPS, () => raisesAlarm(simulation, 1)).filter(Boolean).length,
    CLEAN_SWEEPS,
  );
}
