import { formatCount, type RunListing } from '@rankwatch/core';

export function describeCoverage({ watchedRanks, worldSize }: RunListing): string {
  if (worldSize === 0) return 'none seen';
  if (watchedRanks === worldSize) return formatCount(worldSize);
  return `watched ${formatCount(watchedRanks)} of ${formatCount(worldSize)}`;
}

const OUTCOMES: Record<RunListing['status'], string> = {
  pending: 'Pending',
  running: 'Running',
  lost: 'Contact lost',
  finished: 'Finished',
  failed: 'Failed',
  aborted: 'Aborted',
};

export function describeOutcome({ status, exitCode }: RunListing): string {
  return exitCode ? `${OUTCOMES[status]}, exit ${exitCode}` : OUTCOMES[status];
}
