import { expect, test } from 'vitest';
import { SamplePace } from './sample-pace.ts';

function looksInEight(ranks: number, hasMoved: boolean, quietMs: number, stallAfterMs = 60_000): number {
  const pace = new SamplePace({ stallAfterMs });
  return Array.from({ length: 8 }).filter(() => {
    pace.beginSample(ranks);
    return !pace.mayRest(hasMoved, quietMs);
  }).length;
}

test('on a crowded host, ranks that move or have long stood still are looked at less often', () => {
  expect([
    looksInEight(128, true, 0),
    looksInEight(128, false, 30_000),
    looksInEight(128, false, 90_000),
  ]).toEqual([4, 2, 2]);
});

test('no rank rests while a finding may depend on it, or on a host with few', () => {
  expect([
    looksInEight(128, false, 500),
    looksInEight(128, false, 59_000),
    looksInEight(128, true, 0, 1000),
    looksInEight(4, true, 0),
    looksInEight(4, false, 30_000),
  ]).toEqual([8, 8, 8, 8, 8]);
});

test("a site's run is sampled closely only while a proof or the limit is near", () => {
  const pace = new SamplePace({ stallAfterMs: 60_000 }, true);
  pace.beginSample(4);

  expect([0, 3000, 6000, 30_000, 58_000, 90_000].map((quietMs) => pace.restMs(quietMs, true))).toEqual([
    2000, 2000, 500, 5000, 500, 5000,
  ]);
  // No rest reaches far past the limit.
  expect([56_000, 59_990].map((quietMs) => pace.restMs(quietMs, false))).toEqual([2000, 250]);
});
