import type { RunPageView, StepRow } from '@rankwatch/core';

export function shownStepOf({ step, steps }: RunPageView): StepRow | undefined {
  return steps.find(({ id }) => id === step);
}

/** The ranks in this view run now, and can be asked for more. */
export function isReporting(run: RunPageView): boolean {
  return run.status === 'running' && !run.isRecording && run.pastMs === null && !shownStepOf(run)?.outcome;
}
