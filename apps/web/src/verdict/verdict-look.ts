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

type Liveness = Pick<JudgedRun, 'status' | 'isRecording'>;

/** The hub is out of reach, and this run may have changed since it was last heard. */
const isOutOfDate = (run: Liveness, isStale: boolean): boolean => isStale && isLive(run) && !run.isRecording;

export const useIsOutOfDate = (run: Liveness): boolean => isOutOfDate(run, useIsStale());

/** A finding is still worth showing when it is out of date, but the lack of one is not. */
export function shownLook(run: JudgedRun, isStale: boolean): Look {
  if (!isOutOfDate(run, isStale)) return verdictLook(run);
  return run.findingKind === null
    ? { hue: 'grey', icon: 'clock', label: 'Out of date' }
    : verdictLook({ ...run, status: 'lost' });
}

export const useVerdictLook = (run: JudgedRun): Look => shownLook(run, useIsStale());
