import { expect, test } from 'vitest';
import { sizeTicks, valueTicks } from './log-axis.ts';

test('value ticks enclose the values, also where there is one or none', () => {
  expect(valueTicks([0.18, 3])).toEqual([0.1, 0.2, 0.5, 1, 2, 5]);
  expect(valueTicks([0, 12, 9000])).toEqual([10, 100, 1000, 10_000]);
  expect(valueTicks([1])).toEqual([0.5, 1, 2]);
  expect(valueTicks([0]).length).toBeGreaterThan(1);
});

test('size ticks make room for 0, and skip sizes that would overlap', () => {
  expect(sizeTicks([0, 8, 8191, 8192, 8193, 1 << 20])).toEqual([0.5, 8, 8191, 1 << 20]);
  expect(sizeTicks([8])).toEqual([8]);
});
