import { formatRanks } from '../formats/ranks.ts';
import type { Stack } from '../model/outside.ts';
import { mergeStacks, type MergedStacks } from '../stacks/tree.ts';
import { culpritsOf, currentStack, type StepState } from '../state/step-state.ts';

export interface StacksView extends MergedStacks {
  /** The ranks that have entered or left a call since theirs was taken, as ranges. */
  movedOn: string;
  /** Some stack that was asked for has yet to come. */
  isPending: boolean;
  /** The last two stacks of a rank that has several, a culprit if one does. */
  comparable: { rank: number; stackMs: number; againstMs: number } | null;
}

/** The latest stack of each rank that has one, or of those among `ranks`. */
export function stacksView(
  step: StepState,
  options: {
    ranks?: readonly number[] | undefined;
    isWhole?: boolean | undefined;
    isPending?: boolean | undefined;
  } = {},
): StacksView {
  const stacks = options.ranks
    ? options.ranks.flatMap((rank) => step.stacks.get(rank) ?? [])
    : [...step.stacks.values()];
  return {
    ...mergeStacks(stacks, options.isWhole),
    movedOn: formatRanks(stacks.filter(({ rank }) => !currentStack(step, rank)).map(({ rank }) => rank)),
    isPending: options.isPending ?? false,
    comparable: comparableOf(step, stacks),
  };
}

function comparableOf(step: StepState, stacks: Stack[]): StacksView['comparable'] {
  const culprits = culpritsOf(step);
  const pairs = stacks.flatMap(({ rank, clockMs }) => {
    const earlier = step.earlierStacks.of(rank).at(-1);
    return earlier ? { rank, stackMs: clockMs, againstMs: earlier.clockMs } : [];
  });
  pairs.sort((a, b) => a.rank - b.rank);
  return pairs.find(({ rank }) => culprits.has(rank)) ?? pairs[0] ?? null;
}
