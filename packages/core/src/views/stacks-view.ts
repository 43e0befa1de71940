import { formatRanks } from '../formats/ranks.ts';
import { mergeStacks, type MergedStacks } from '../stacks/tree.ts';
import { currentStack, type StepState } from '../state/step-state.ts';

export interface StacksView extends MergedStacks {
  /** The ranks that have entered or left a call since theirs was taken, as ranges. */
  movedOn: string;
  /** Some stack that was asked for has yet to come. */
  isPending: boolean;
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
  };
}
