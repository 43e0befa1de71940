import { isLive, toneLabels, verdictLabel, type JudgedRun, type Tone } from '@rankwatch/core';
import { useIsStale } from '../hub/connection.ts';
import type { Look } from '../ui/badge.tsx';

export const toneLooks: Record<Tone, Look> = {
  stuck: { hue: 'red', icon: 'alert', label: toneLabels.stuck },
  suspect: { hue: 'amber', icon: 'warning', label: toneLabels.suspect },
  failed: { hue: 'red', icon: 'failed', label: toneLabels.failed },
  unwatched: { hue: 'violet', icon: 'unseen', label: toneLabels.unwatched },
  unknown: { hue: 'violet', icon: 'question', label: toneLabels.unknown },
  advisory: { hue: 'blue', icon: 'info', label: toneLabels.advisory },
  neutral: { hue: 'grey', icon: 'neutral', label: toneLabels.neutral },
  healthy: { hue: 'green', icon: 'passed', label: toneLabels.healthy },
};

export function verdictLook(run: JudgedRun): Look {
  const label = verdictLabel(run);
  if (run.status === 'pending') return { hue: 'grey', icon: 'dots', label };
  return { ...toneLooks[run.findingKind === 'rank-died' ? 'failed' : run.verdict.tone], label };
}

/** The hub is out of reach, and this run may have changed since it was last heard. */
export function useIsOutOfDate(run: Pick<JudgedRun, 'status' | 'isRecording'>): boolean {
  return useIsStale() && isLive(run) && !run.isRecording;
}

/** A finding is still worth showing when it is out of date, but the lack of one is not. */
export function useVerdictLook(run: JudgedRun): Look {
  if (!useIsOutOfDate(run)) return verdictLook(run);
  return run.findingKind === null
    ? { hue: 'grey', icon: 'clock', label: 'Out of date' }
    : verdictLook({ ...run, status: 'lost' });
}
