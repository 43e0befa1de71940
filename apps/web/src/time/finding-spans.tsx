import { capitalize, formatDuration, type TimelineView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { percent } from './time-cursor.ts';

/** A bar for each finding, from when it opened until it was withdrawn. */
export function FindingSpans({ timeline, endMs }: { timeline: TimelineView; endMs: number }): ReactNode {
  return (
    <ul className="finding-spans" aria-label="Findings over time">
      {timeline.findings.toReversed().map(({ id, kind, certainty, fromMs, untilMs }) => {
        const name = capitalize(kind.replaceAll('-', ' '));
        const withdrawal = untilMs === null ? '' : `, withdrawn after ${formatDuration(untilMs)}`;
        return (
          <li
            key={id}
            data-hue={untilMs !== null ? 'grey' : certainty === 'proven' ? 'red' : 'amber'}
            title={`${name}, ${certainty}: found after ${formatDuration(fromMs)}${withdrawal}`}
            style={{ left: percent(fromMs / endMs), width: percent(((untilMs ?? endMs) - fromMs) / endMs) }}
          >
            <span>{name}</span>
          </li>
        );
      })}
    </ul>
  );
}
