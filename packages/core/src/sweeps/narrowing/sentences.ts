import type { CellResult } from '../results.ts';

const WHY_NOT: Record<NonNullable<CellResult['notNarrowed']>, string> = {
  pending: 'the run has not got that far',
  off: 'the sweep turns narrowing off',
  refused: 'no trial of it could be started',
  unmeasured: 'it ended well, and only its results are missing',
  budget: 'other cells used up the budget for narrowing',
  cancelled: 'the run was cancelled',
};

type Narrowed = Pick<CellResult, 'trials' | 'narrowing' | 'notNarrowed'>;

/** Why a cell that did not pass was narrowed down only in part, or not at all. */
export function whyNarrowingStopped({ trials, narrowing, notNarrowed }: Narrowed): string | undefined {
  if (narrowing?.isCancelled)
    return 'The run was cancelled during narrowing, so a smaller case may fail too.';
  if (narrowing?.isOutOfBudget) return 'The budget for narrowing ran out, so a smaller case may fail too.';
  if (narrowing || trials.every(({ outcome }) => outcome === 'passed')) return undefined;
  return `Not narrowed down: ${notNarrowed ? WHY_NOT[notNarrowed] : 'the version that ran it kept no reason'}.`;
}

export function narrowingSentences(cell: Narrowed): string[] {
  const why = whyNarrowingStopped(cell);
  return [...(cell.narrowing?.steps.map(({ text }) => text) ?? []), ...(why ? [why] : [])];
}
