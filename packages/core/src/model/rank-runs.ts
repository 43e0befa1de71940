/** A set of ranks as strided runs, so that ranks dealt to hosts in blocks or in turn are equally small. */
import * as z from 'zod';
import { limits } from './limits.ts';
import { rankSchema, listOf } from './scalars.ts';

const lengthSchema = z.int().min(1).max(limits.ranks);

/** Each is `[first, count, stride]`. */
export const rankRunsSchema = listOf(z.tuple([rankSchema, lengthSchema, lengthSchema]), limits.ranks);
export type RankRuns = z.infer<typeof rankRunsSchema>;

/** It keeps their order, and is smallest where they ascend. */
export function packRanks(ranks: readonly number[]): RankRuns {
  const runs: RankRuns = [];
  for (const rank of ranks) appendRank(runs, rank);
  return runs;
}

export function appendRank(runs: RankRuns, rank: number): void {
  const run = runs.at(-1);
  if (run?.[1] === 1 && rank > run[0]) run[2] = rank - run[0];
  if (run && rank === run[0] + run[1] * run[2]) run[1]++;
  else runs.push([rank, 1, 1]);
}

export function unpackRanks(runs: RankRuns): number[] {
  const ranks: number[] = [];
  for (const [first, count, stride] of runs) {
    for (let index = 0; index < count; index++) ranks.push(first + index * stride);
  }
  return ranks;
}

/** In their order. It makes no list, since there can be a million. */
export function someRank(runs: RankRuns, holds: (rank: number) => boolean): boolean {
  for (const [first, count, stride] of runs)
    for (let index = 0; index < count; index++) if (holds(first + index * stride)) return true;
  return false;
}

export function firstRanks(runs: RankRuns, most: number): number[] {
  const ranks: number[] = [];
  for (const [first, count, stride] of runs)
    for (let index = 0; index < count && ranks.length < most; index++) ranks.push(first + index * stride);
  return ranks;
}

/** They are ranks of a world of that size, and no more than it has. */
export function fitsWorld(runs: RankRuns, size: number): boolean {
  return (
    runs.every(([first, count, stride]) => first + (count - 1) * stride < size) && countRanks(runs) <= size
  );
}

export function hasRank(runs: RankRuns, rank: number): boolean {
  return runs.some(
    ([first, count, stride]) =>
      rank >= first && rank < first + count * stride && (rank - first) % stride === 0,
  );
}

export function countRanks(runs: RankRuns): number {
  return runs.reduce((sum, [, count]) => sum + count, 0);
}
