import type { TimelineView } from '@rankwatch/core';
import { createRunView } from '../hub/live-view.ts';

export const useTimeline = createRunView<{ id: string; rank: number | undefined }, TimelineView>(
  (api, input, observer) => api.views.timeline.subscribe(input, observer),
);
