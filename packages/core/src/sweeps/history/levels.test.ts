import { expect, test } from 'vitest';
import { raisesAlarm, seededRandom, shareFound } from '../../testing/histories.ts';

test('in 3% noise with spikes, 95% of 10% steps are found, and under 1% of clean sweeps raise an alarm', () => {
  const simulation = { random: seededRandom(1), runsBefore: 30, spikeRate: 0.02 };
  const found = Array.from({ length: 10 }, () => shareFound(simulation));
  expect(found.reduce((sum, share) => sum + share) / found.length).toBeGreaterThanOrEqual(0.95);
  const alarms = Array.from({ length: 1000 }, () => raisesAlarm(simulation, 1));
  expect(alarms.filter(Boolean).length).toBeLessThan(10);
}, 120_000);
