import { packRanks } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { rankRanges } from './rank-ranges.ts';

test('a few neighbours keep a chip each', () => {
  expect(rankRanges(packRanks([2, 1]), 2).ranges).toEqual([
    { first: 1, last: 1 },
    { first: 2, last: 2 },
  ]);
});

test('many ranks fold into ranges', () => {
  expect(rankRanges(packRanks([5, 0, 1, 2, 4, 7, 9]), 2)).toEqual({
    omitted: 2,
    ranges: [
      { first: 0, last: 2 },
      { first: 4, last: 5 },
    ],
  });
});
