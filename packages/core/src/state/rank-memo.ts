import type { StepState } from './run-state.ts';

/**
 * Keeps what `compute` gives until some rank of the step is reported anew. Hosts' clocks move on meanwhile, so it must
 * not read them. It is how a list of thousands of runs avoids walking their ranks.
 */
export function untilRanksChange<Value>(compute: (step: StepState) => Value): (step: StepState) => Value {
  const known = new WeakMap<StepState['ranks'], { seq: number | undefined; value: Value }>();
  return (step) => {
    const [last, seq] = [known.get(step.ranks), step.run.seqOf.objects.get(step.ranks)];
    if (last && last.seq === seq) return last.value;
    const value = compute(step);
    known.set(step.ranks, { seq, value });
    return value;
  };
}
