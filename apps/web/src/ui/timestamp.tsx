import type { ReactNode } from 'react';

const timeOnly = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dayAndTime = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

function formatMoment(date: Date): string {
  const isToday = date.toDateString() === new Date().toDateString();
  return (isToday ? timeOnly : dayAndTime).format(date);
}

/** A wall-clock time in the reader's zone. Today's date goes without saying. */
export function Timestamp({ at }: { at: number }): ReactNode {
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {formatMoment(date)}
    </time>
  );
}
