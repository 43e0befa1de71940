import { sortRanks } from '../formats/ranks.ts';
import type { Traits } from '../model/detail.ts';
import type { StepState } from '../state/step-state.ts';

const MAX_OUTLINED = 512;

/** Those that a view of ranks' tables looks at: all that are whole, and of the outlines, the odd ones and the first. */
export function someRanksWithTables(
  { details, outlines, size }: StepState,
  isOdd: (traits: Traits) => boolean,
): number[] {
  const ranks = [...details.keys(), ...outlines.ranksWhere(isOdd).slice(0, MAX_OUTLINED)];
  for (let rank = 0; rank < Math.min(size, MAX_OUTLINED); rank++)
    if (outlines.outline(rank)) ranks.push(rank);
  return sortRanks(ranks);
}
