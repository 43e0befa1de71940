import { sortRanks } from '@rankwatch/core';

export interface RankRange {
  first: number;
  last: number;
}

/** A few ranks stay apart, so that each is one click away. More than `maxApart` fold into ranges. */
export function rankRanges(ranks: readonly number[], maxApart: number): RankRange[] {
  const sorted = sortRanks(ranks);
  const ranges: RankRange[] = [];
  for (const rank of sorted) {
    const previous = ranges.at(-1);
    if (sorted.length > maxApart && previous?.last === rank - 1) previous.last = rank;
    else ranges.push({ first: rank, last: rank });
  }
  return ranges;
}
