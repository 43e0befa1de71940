import type { RunView, StepRow } from '@rankwatch/core';

export function shownStepOf({ step, steps }: RunView): StepRow | undefined {
  return steps.find(({ id }) => id === step);
}

/** The ranks in this view run now, and can be asked for more. */
export function isReporting(run: RunView): boolean {
  return run.status === 'running' && !run.isRecording && run.pastMs === null && !shownStepOf(run)?.outcome;
}
