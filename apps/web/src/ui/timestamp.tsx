import type { ReactNode } from 'react';

const timeOnly = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const DAY_AND_TIME = {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
} as const;
const dayAndTime = new Intl.DateTimeFormat(undefined, DAY_AND_TIME);
const withYear = new Intl.DateTimeFormat(undefined, { ...DAY_AND_TIME, year: 'numeric' });

function formatMoment(date: Date): string {
  const now = new Date();
  if (date.toDateString() === now.toDateString()) return timeOnly.format(date);
  return (date.getFullYear() === now.getFullYear() ? dayAndTime : withYear).format(date);
}

/** A wall-clock time in the reader's zone. Today's date and this year go without saying. */
export function Timestamp({ at }: { at: number }): ReactNode {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {formatMoment(date)}
    </time>
  );
}
