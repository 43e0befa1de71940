/** The words with which a list labels a run. A search finds a run by them too. */
import type { RunListing } from './run-listing.ts';
import type { Tone } from './verdict.ts';

export const toneLabels: Record<Tone, string> = {
  stuck: 'Stuck',
  suspect: 'Suspect',
  failed: 'Failed',
  unwatched: 'Unwatched',
  unknown: 'Unknown',
  advisory: 'Advisory',
  neutral: 'No finding',
  healthy: 'Healthy',
};

export const statusLabels: Record<RunListing['status'], string> = {
  pending: 'Pending',
  running: 'Running',
  lost: 'Contact lost',
  finished: 'Finished',
  failed: 'Failed',
  aborted: 'Aborted',
};

export type JudgedRun = Pick<RunListing, 'verdict' | 'status' | 'findingKind' | 'isRecording'>;

export function verdictLabel({ verdict, status, findingKind, isRecording }: JudgedRun): string {
  if (status === 'pending') return statusLabels.pending;
  if (findingKind === 'rank-died') return toneLabels.failed;
  // Nobody need hurry to a run that has ended or is out of sight.
  if (verdict.tone === 'stuck' && (status !== 'running' || isRecording)) return 'Was stuck';
  return toneLabels[verdict.tone];
}
