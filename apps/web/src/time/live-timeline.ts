import type { TimelineView } from '@rankwatch/core';
import { createRunView } from '../hub/live-view.ts';

export const useTimeline = createRunView<{ id: string; rank: number | undefined }, TimelineView>(
  (api, input, observer) => api.views.timeline.subscribe(input, observer),
);

/** A run that was over between two samples has nothing to look back on. */
export function hasPast({ steps }: TimelineView): boolean {
  return (steps.at(-1)?.atMs ?? 0) - (steps[0]?.atMs ?? 0) >= 250;
}
