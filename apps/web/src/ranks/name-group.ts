/** `Rank 2`, or `Ranks 0-3, 7`. The commas in `and 12,517 more` are not separators. */
export function nameGroup({ ranks, count }: { ranks: string; count: number }): string {
  return `${count === 1 ? 'Rank' : 'Ranks'} ${ranks.replace(/^\S+/, (ranges) => ranges.replaceAll(',', ', '))}`;
}
