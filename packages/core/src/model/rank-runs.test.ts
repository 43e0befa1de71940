import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortRanks } from '../formats/ranks.ts';
import { fitsWorld, hasRank, packRanks, unpackRanks } from './rank-runs.ts';

test('any set of ranks comes back', () => {
  fc.assert(
    fc.property(fc.array(fc.nat(40)), fc.nat(40), (some, probe) => {
      const ranks = sortRanks(some);
      const runs = packRanks(ranks);
      expect(unpackRanks(runs)).toEqual(ranks);
      expect(hasRank(runs, probe)).toBe(ranks.includes(probe));
      expect(fitsWorld(runs, probe)).toBe(ranks.every((rank) => rank < probe));
    }),
    { seed: 1 },
  );
});

test('ranks that were dealt in turn are one run', () => {
  expect(packRanks([3, 67, 131, 195])).toEqual([[3, 4, 64]]);
});
