import { printable } from '@rankwatch/core';
import type { SweepListing } from '@rankwatch/hub';
import type { ReactNode } from 'react';
import { Moment } from '../ui/moment.tsx';

export function NextRun({
  sweep: { schedule, isAdded, isPaused, dueAt },
}: {
  sweep: SweepListing;
}): ReactNode {
  if (isPaused) return 'paused';
  if (!schedule || !isAdded || dueAt === null) return 'no schedule';
  return (
    <span title={`${printable(schedule.cron)} in ${printable(schedule.timezone)}`}>
      next at <Moment at={dueAt} />
    </span>
  );
}
