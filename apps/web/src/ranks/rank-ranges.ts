import { RankSet, type RankRuns } from '@rankwatch/core';

export interface RankRange {
  first: number;
  last: number;
}

/** A few ranks stay apart, so that each is one click away. More than `most` fold into so many ranges, and a rest. */
export function rankRanges(runs: RankRuns, most: number): { ranges: RankRange[]; omitted: number } {
  const ranks = new RankSet(runs);
  if (ranks.size <= most)
    return { ranges: [...ranks].map((rank) => ({ first: rank, last: rank })), omitted: 0 };
  const ranges: RankRange[] = [];
  let omitted = ranks.size;
  for (const [first, last] of ranks.ranges()) {
    omitted -= last - first + 1;
    if (ranges.push({ first, last }) === most) break;
  }
  return { ranges, omitted };
}
