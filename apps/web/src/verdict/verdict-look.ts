import type { RunListing, Tone } from '@rankwatch/core';
import type { Look } from '../ui/badge.tsx';

export const toneLooks: Record<Tone, Look> = {
  stuck: { hue: 'red', icon: 'alert', label: 'Stuck' },
  suspect: { hue: 'amber', icon: 'warning', label: 'Suspect' },
  failed: { hue: 'red', icon: 'failed', label: 'Failed' },
  unwatched: { hue: 'violet', icon: 'unseen', label: 'Unwatched' },
  unknown: { hue: 'violet', icon: 'question', label: 'Unknown' },
  advisory: { hue: 'blue', icon: 'info', label: 'Advisory' },
  neutral: { hue: 'grey', icon: 'neutral', label: 'No finding' },
  healthy: { hue: 'green', icon: 'passed', label: 'Healthy' },
};

type Judged = Pick<RunListing, 'verdict' | 'status' | 'findingKind' | 'isRecording'>;

export function verdictLook({ verdict, status, findingKind, isRecording }: Judged): Look {
  if (status === 'pending') return { hue: 'grey', icon: 'dots', label: 'Pending' };
  if (findingKind === 'rank-died') return toneLooks.failed;
  // Nobody need hurry to a run that has ended or is out of sight.
  if (verdict.tone === 'stuck' && (status !== 'running' || isRecording))
    return { ...toneLooks.stuck, label: 'Was stuck' };
  return toneLooks[verdict.tone];
}
