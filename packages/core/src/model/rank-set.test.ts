import { expect, test } from 'vitest';
import { formatRanks } from '../formats/ranks.ts';
import { firstRanks, packRanks, someRank } from './rank-runs.ts';
import { RankSet } from './rank-set.ts';

test('every set of 8 ranks reads as the array that it was made of', () => {
  for (let bits = 0; bits < 256; bits++) {
    const ranks = [0, 1, 2, 3, 4, 5, 6, 7].filter((rank) => (bits >> rank) & 1);
    const runs = packRanks(ranks);
    const set = new RankSet([...runs, ...packRanks(ranks.toReversed())]);
    expect([[...set], set.size, set.slice(1, 4), set.from(3), formatRanks(set, 2)]).toEqual([
      ranks,
      ranks.length,
      ranks.slice(1, 4),
      ranks.find((rank) => rank >= 3),
      formatRanks(ranks, 2),
    ]);
    expect([...new RankSet(runs, [[0, 4, 2]])]).toEqual(ranks.filter((rank) => rank % 2 === 1));
    expect([firstRanks(runs, 3), someRank(runs, (rank) => rank === 5)]).toEqual([
      ranks.slice(0, 3),
      set.has(5),
    ]);
  }
});

test('ranks past the limit take no memory', () => {
  expect([...new RankSet([[1, 1_000_000, 1_000_000]])]).toEqual([1, 1_000_001]);
});
