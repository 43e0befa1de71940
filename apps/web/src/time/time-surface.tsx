import { formatDuration } from '@rankwatch/core';
import type { PointerEvent, ReactNode } from 'react';
import { percent, placeOf, useTimeCursor } from './time-cursor.ts';
import { timeTicks } from './time-ticks.ts';
import './time.css';

/** Anything drawn along the run's time. It shows the time cursor, and a drag on it moves that. */
export function TimeSurface({
  times,
  children,
}: {
  times: readonly number[];
  children: ReactNode;
}): ReactNode {
  const { index, isPresent, moveTo } = useTimeCursor(times);

  function drag({ currentTarget, clientX, pointerId, type, button }: PointerEvent): void {
    if (type === 'pointerdown' && button === 0) currentTarget.setPointerCapture(pointerId);
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    moveTo((clientX - left) / width);
  }

  return (
    <div className="time-surface" onPointerDown={drag} onPointerMove={drag}>
      {children}
      <span
        className="time-cursor"
        data-present={isPresent}
        style={{ left: isPresent ? '100%' : percent(placeOf(times, times[index])) }}
      />
    </div>
  );
}

export function TimeAxis({ times, maxTicks }: { times: readonly number[]; maxTicks: number }): ReactNode {
  return (
    <div className="time-axis figures" aria-hidden="true">
      {timeTicks(times[0] ?? 0, times.at(-1) ?? 0, maxTicks).map((ms) => (
        <span key={ms} style={{ left: percent(placeOf(times, ms)) }}>
          {ms === 0 ? '0' : formatDuration(ms)}
        </span>
      ))}
    </div>
  );
}
