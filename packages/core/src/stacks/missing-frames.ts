import { groupBy } from '../collections/memo.ts';
import { nameRanks, sortRanks } from '../formats/ranks.ts';
import type { Stack } from '../model/outside.ts';

/** A sentence for each reason why stacks of Python ranks are only partly known. */
export function describeMissingFrames(
  stacks: readonly Pick<Stack, 'rank' | 'missing'>[],
): { text: string; ranks: number[] }[] {
  const lacking = stacks.flatMap(({ rank, missing }) => (missing ? { rank, ...missing } : []));
  return [...groupBy(lacking, ({ frames, reason }) => `${frames} ${reason}`).values()].flatMap((alike) => {
    const [first] = alike;
    const ranks = sortRanks(alike.map(({ rank }) => rank));
    return first
      ? {
          text: `The ${first.frames} frames of ${nameRanks(ranks)} are missing, since ${first.reason}.`,
          ranks,
        }
      : [];
  });
}
