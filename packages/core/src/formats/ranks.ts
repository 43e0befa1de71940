import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { ANY } from '../model/operation.ts';
import { RankSet } from '../model/rank-set.ts';
import { formatCount } from './units.ts';

/** Each once. */
export function sortRanks(ranks: Iterable<number>): number[] {
  const list = [...ranks];
  const isSorted = list.every((rank, index) => index === 0 || rank > (list[index - 1] ?? 0));
  if (isSorted) return list;
  const sorted = new Int32Array(list).toSorted();
  let count = 0;
  for (const rank of sorted) if (count === 0 || rank !== list[count - 1]) list[count++] = rank;
  list.length = count;
  return list;
}

function* rangesOf(sorted: number[]): Generator<[first: number, last: number], void> {
  for (let next = 0; next < sorted.length;) {
    const start = next++;
    while (sorted[next] === (sorted[next - 1] ?? 0) + 1) next++;
    yield [sorted[start] ?? 0, sorted[next - 1] ?? 0];
  }
}

/** `0-36,38-511`. Past `maxRanges` ranges, the rest is only counted. */
export function formatRanks(ranks: Iterable<number>, maxRanges = 8): string {
  const ranges: string[] = [];
  let rest = 0;
  for (const [first, last] of ranks instanceof RankSet ? ranks.ranges() : rangesOf(sortRanks(ranks))) {
    if (ranges.length < maxRanges) ranges.push(last > first ? `${first}-${last}` : `${first}`);
    else rest += last - first + 1;
  }
  return ranges.join(',') + (rest > 0 ? ` and ${formatCount(rest)} more` : '');
}

/** Reads what `formatRanks` writes. */
export function parseRanks(text: string, maxCount: number): number[] {
  const ranks = new Set<number>();
  for (const part of text.split(',')) {
    const [, from, to = from] = /^\s*(\d+)(?:-(\d+))?\s*$/.exec(part) ?? [];
    if (!(Number(from) <= Number(to) && Number(to) < limits.ranks))
      throw new RankwatchError('usage', 'It must be ranks such as 0-3,7.');
    for (let rank = Number(from); rank <= Number(to) && ranks.size <= maxCount; rank++) ranks.add(rank);
  }
  if (ranks.size > maxCount)
    throw new RankwatchError('usage', `It can name at most ${formatCount(maxCount)} ranks.`);
  return sortRanks(ranks);
}

/** `rank 2`, `ranks 1 and 2`, `ranks 0-3,7`. */
export function nameRanks(ranks: Iterable<number>): string {
  const sorted = sortRanks(ranks);
  if (sorted.length === 1) return `rank ${sorted[0]}`;
  if (sorted.length === 2) return `ranks ${sorted[0]} and ${sorted[1]}`;
  return `ranks ${formatRanks(sorted)}`;
}

/** A peer or a tag, for a table cell. */
export function formatWildcard(value: number): string {
  return value === ANY ? 'any' : String(value);
}
