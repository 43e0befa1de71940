import { capitalize, formatDuration, type TimelineView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { percent } from './time-cursor.ts';

/** A bar that starts after this share of the axis has no room for its name, which then stands before it. */
const LATE_SHARE = 0.8;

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
            data-late={untilMs === null && fromMs > LATE_SHARE * endMs}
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
