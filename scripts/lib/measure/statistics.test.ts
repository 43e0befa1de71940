import { expect, test } from 'vitest';
import { median, medianInterval } from './statistics.js';

const upTo = (count: number) => Array.from({ length: count }, (_, index) => count - index);

test('the median of an even count lies between the middle two', () => {
  expect([median(upTo(4)), median(upTo(5))]).toEqual([2.5, 3]);
});

test("the interval is the sign test's", () => {
  expect([5, 6, 9, 21, 100].map((count) => medianInterval(upTo(count)))).toEqual([
    undefined,
    [1, 6],
    [2, 8],
    [6, 16],
    [40, 61],
  ]);
});
