import type { Trend } from '@rankwatch/hub';
import { expect, test } from 'vitest';
import { trendLook } from './sweep-look.ts';
import { marksOf } from './trend-marks.ts';

const step = (index: number) => ({ run: `r${index}`, at: index, changes: [] });

function trendOf(levels: (number | null)[], judged: Partial<Trend> = {}): Trend {
  const points = levels.map((level, index) => ({ ...step(index), value: 1, low: 1, high: 1, level }));
  return {
    unit: 'MB/s',
    points,
    regression: null,
    accepted: null,
    hasEnoughHistory: true,
    unlikeRuns: 0,
    ...judged,
  };
}

test("a trend marks the hub's steps, and only a regression's in red", () => {
  const trend = trendOf([100, 70, 100, 90, 90, 60, 30, null], {
    accepted: { level: 90, from: 'r3', by: 'ada', at: 4 },
    regression: { before: 90, after: 30, since: step(5), worsened: step(6) },
  });
  expect(marksOf(trend).map(Object.values)).toEqual([
    [1, 'got slower', false],
    [2, 'got faster', false],
    [3, 'accepted level', false],
    [5, 'regression starts', true],
    [6, 'got worse', true],
  ]);
});

test('a series is green only if it was measured and judged', () => {
  expect(trendLook(trendOf([1]), false).hue).toBe('green');
  expect(trendLook(trendOf([1]), true).label).toBe('Not measured');
  expect(trendLook(trendOf([1], { hasEnoughHistory: false }), false).label).toBe('Not judged');
});
