import { formatRanks } from '../formats/ranks.ts';
import { mergeStacks, type MergedStacks } from '../stacks/tree.ts';
import { currentStack, type RunState } from '../state/run-state.ts';

export interface StacksView extends MergedStacks {
  /** The ranks that have entered or left a call since theirs was taken, as ranges. */
  movedOn: string;
  /** Some stack that was asked for has yet to come. */
  isPending: boolean;
}

/** The latest stack of each rank that has one, or of those among `ranks`. */
export function stacksView(
  run: RunState,
  options: {
    ranks?: readonly number[] | undefined;
    isWhole?: boolean | undefined;
    isPending?: boolean | undefined;
  } = {},
): StacksView {
  const stacks = options.ranks
    ? options.ranks.flatMap((rank) => run.stacks.get(rank) ?? [])
    : [...run.stacks.values()];
  return {
    ...mergeStacks(stacks, options.isWhole),
    movedOn: formatRanks(stacks.filter(({ rank }) => !currentStack(run, rank)).map(({ rank }) => rank)),
    isPending: options.isPending ?? false,
  };
}
