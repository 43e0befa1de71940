import { printable } from '@rankwatch/core';
import type { SweepListing } from '@rankwatch/hub';
import type { ReactNode } from 'react';
import { Timestamp } from '../ui/timestamp.tsx';

export function NextRun({
  sweep: { schedule, isAdded, isPaused, dueAt },
}: {
  sweep: SweepListing;
}): ReactNode {
  if (isPaused) return 'paused';
  if (!schedule || !isAdded || dueAt === null) return 'no schedule';
  return (
    <span title={`${printable(schedule.cron)} in ${printable(schedule.timezone)}`}>
      next at <Timestamp at={dueAt} />
    </span>
  );
}
