import { keptWhile } from '../collections/memo.ts';
import type { StepState } from './run-state.ts';

/**
 * Keeps what `compute` gives until some rank of the step is reported anew. Hosts' clocks move on meanwhile, so it must
 * not read them. It is how a list of thousands of runs avoids walking their ranks.
 */
export function untilRanksChange<Value>(compute: (step: StepState) => Value): (step: StepState) => Value {
  return keptWhile(compute, ({ run, ranks }) => run.seqOf.objects.get(ranks));
}
