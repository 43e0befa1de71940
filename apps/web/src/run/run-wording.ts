import { formatCount, isLive, statusLabels, type RunListing } from '@rankwatch/core';

/** A job that is still in the queue has an id, but has not told the rest. */
export function jobIdOf({ job, slurm }: RunListing): string | undefined {
  return job?.id ?? slurm?.jobId;
}

export function describeCoverage({
  watchedRanks,
  worldSize,
}: Pick<RunListing, 'watchedRanks' | 'worldSize'>): string {
  if (worldSize === 0) return 'none seen';
  if (watchedRanks === worldSize) return formatCount(worldSize);
  return `watched ${formatCount(watchedRanks)} of ${formatCount(worldSize)}`;
}

type Ending = Pick<RunListing, 'status' | 'exitCode' | 'isRecording'>;

export function describeOutcome({ status, exitCode, isRecording }: Ending, isOutOfDate = false): string {
  if (isRecording && isLive({ status })) return 'Had not ended';
  if (isOutOfDate) return `Was ${status}`;
  return exitCode ? `${statusLabels[status]}, exit ${exitCode}` : statusLabels[status];
}
