/** A rank's latest tables, whether they came whole or as an outline. */
import { sortRanks } from '../formats/ranks.ts';
import type { RankDetail, Traits } from '../model/detail.ts';
import type { Death } from '../model/outside.ts';
import type { StepState } from './run-state.ts';

export function latestDetail({ outlines, details }: StepState, rank: number): RankDetail | undefined {
  return outlines.detail(rank) ?? details.get(rank)?.detail;
}

export function latestTraits({ outlines, details }: StepState, rank: number): Traits | undefined {
  return outlines.outline(rank)?.shared ?? details.get(rank)?.detail;
}

export function latestDeath({ outlines, details }: StepState, rank: number): Death | null {
  const death = outlines.outline(rank)?.shared.death;
  if (death === undefined) return details.get(rank)?.detail.death ?? null;
  return death && { how: death.how, code: death.code, signal: death.signal, atUs: outlines.diedAtUs(rank) };
}

/** The ranks whose latest tables pass a test. Like ranks are tested once. */
export function ranksWhere(
  { outlines, details }: StepState,
  isWanted: (traits: Traits) => boolean,
): number[] {
  const ranks = outlines.ranksWhere(isWanted);
  for (const [rank, { detail }] of details) if (!outlines.outline(rank) && isWanted(detail)) ranks.push(rank);
  return sortRanks(ranks);
}

/** The operation counter that they belong to, unless the rank was writing as they were read. */
export function stableOpsOf({ outlines, details }: StepState, rank: number): number | undefined {
  const outline = outlines.outline(rank);
  if (outline) return outline.shared.stable ? outlines.ops(rank) : undefined;
  const detail = details.get(rank)?.detail;
  return detail?.stable ? detail.ops : undefined;
}

/** The latest round that had been requested when tables for that counter first arrived. */
export function firstRoundOf({ outlines, details }: StepState, rank: number): number {
  return outlines.outline(rank) ? outlines.round(rank) : (details.get(rank)?.round ?? Infinity);
}

/** These two give nothing unless the tables describe the rank as it is now. */
export function currentDetail(step: StepState, rank: number): RankDetail | undefined {
  return stableOpsOf(step, rank) === step.ranks.ops(rank) ? latestDetail(step, rank) : undefined;
}

export function currentTraits(step: StepState, rank: number): Traits | undefined {
  return stableOpsOf(step, rank) === step.ranks.ops(rank) ? latestTraits(step, rank) : undefined;
}
