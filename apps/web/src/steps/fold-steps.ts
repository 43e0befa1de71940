import type { StepRow } from '@rankwatch/core';

/** More would push the ranks off the first screen. */
const UNFOLDED_STEPS = 5;

function urgencyOf({ verdict: { tone }, outcome }: StepRow): number {
  return 2 * Number(tone !== 'healthy' && tone !== 'neutral') + Number(outcome === null);
}

/** The rows that stay when the rest are folded, in their own order: the step on show, then those in trouble or running. */
export function unfoldedSteps(steps: StepRow[], shown: string | null): StepRow[] {
  if (steps.length <= UNFOLDED_STEPS) return steps;
  const urgent = steps.filter((step) => urgencyOf(step) > 0).toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const kept = new Set(urgent.slice(0, UNFOLDED_STEPS - 1));
  return steps.filter((step) => step.id === shown || kept.has(step));
}
