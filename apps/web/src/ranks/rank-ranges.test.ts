import { expect, test } from 'vitest';
import { rankRanges } from './rank-ranges.ts';

test('a few neighbours keep a chip each', () => {
  expect(rankRanges([2, 1], 2)).toEqual([
    { first: 1, last: 1 },
    { first: 2, last: 2 },
  ]);
});

test('many ranks fold into ranges', () => {
  expect(rankRanges([5, 0, 1, 2, 4], 2)).toEqual([
    { first: 0, last: 2 },
    { first: 4, last: 5 },
  ]);
});
