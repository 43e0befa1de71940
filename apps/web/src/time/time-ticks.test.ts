import { expect, test } from 'vitest';
import { placeOf } from './time-cursor.ts';
import { timeTicks } from './time-ticks.ts';

test('the axis of a step that began late spans only that step', () => {
  expect(placeOf([20_300, 30_300], 20_300)).toBe(0);
  expect(placeOf([20_300, 30_300], 25_300)).toBeCloseTo(0.5, 1);
  expect(timeTicks(20_300, 30_300, 5)).toEqual([22_000, 24_000, 26_000, 28_000]);
});
