import { formatCount } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { create } from 'zustand';

export type StuckCounts = Pick<Overview, 'stuckCount' | 'suspectCount'>;

/** Of all jobs that the reader may see, whatever a page is filtered by. */
export const useStuckCounts = create<StuckCounts>(() => ({ stuckCount: 0, suspectCount: 0 }));

/** `2 stuck, 1 suspect`, or nothing. */
export function describeCounts({ stuckCount, suspectCount }: StuckCounts): string {
  const counts = { stuck: stuckCount - suspectCount, suspect: suspectCount };
  return Object.entries(counts)
    .flatMap(([word, count]) => (count > 0 ? `${formatCount(count)} ${word}` : []))
    .join(', ');
}

/** Those of `all` that are not among the `shown`. A filter can part jobs that are stuck together, which makes suspects of them. */
export function countHidden(all: StuckCounts, shown: StuckCounts): StuckCounts {
  const stuckCount = Math.max(0, all.stuckCount - shown.stuckCount);
  return {
    stuckCount,
    suspectCount: Math.min(stuckCount, Math.max(0, all.suspectCount - shown.suspectCount)),
  };
}
