import type { RunEnd } from '../model/ending.ts';
import { isOpen } from '../model/finding.ts';
import { hostOf, type StepState } from '../state/step-state.ts';
import { deathsOf, isOwnDoing } from './deaths.ts';

type Outcome = RunEnd['outcome'];

/**
 * How a step ended, by its own ranks, whatever the script around it did next. `ofRun` is given for the last step of a run that has
 * ended, and for any step that was still going then: the command's exit status settles what the ranks leave open.
 */
export function outcomeOfStep(step: StepState, ofRun: Outcome | null): Outcome {
  const { all: dead, first } = deathsOf(step);
  const hasSurvivor = step.ranks.reported.some(
    (rank) =>
      !['finished', 'died', 'unwatched'].includes(step.ranks.state(rank)) && !hostOf(step, rank)?.silent,
  );
  const hasEndedWell = !hasSurvivor && dead.every(({ death }) => death.how === 'exited' && death.code === 0);
  if (hasEndedWell && dead.length === 0 && step.ranks.count('finished') === step.size) return 'finished';
  if (ofRun === 'aborted') return 'aborted';
  if (hasEndedWell) return ofRun ?? 'finished';

  if (first.some(isOwnDoing)) return 'failed';
  // Whoever kills a step that is stuck is not why it stuck.
  if (step.findings.some((each) => isOpen(each) && each.kind !== 'rank-died' && each.kind !== 'host-silent'))
    return 'aborted';
  return ofRun === 'failed' || first.some(({ death }) => death.how === 'signalled') ? 'failed' : 'aborted';
}
