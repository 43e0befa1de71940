import {
  formatCount,
  formatDuration,
  isInsideMpi,
  severityOf,
  stateAt,
  WAIT_LEVELS,
  type RunView,
  type ShownState,
} from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import { StateLabel } from '../ranks/state-label.tsx';

function countStates(states: string): [ShownState, number][] {
  const counts = new Map<ShownState, number>();
  for (let rank = 0; rank < states.length; rank++) {
    const state = stateAt(states, rank);
    counts.set(state, (counts.get(state) ?? 0) + 1);
  }
  return [...counts].toSorted(([a], [b]) => severityOf(b) - severityOf(a));
}

interface MapLegendProps {
  run: RunView;
  culpritCount: number;
  showsWaits: boolean;
}

export function MapLegend({ run: { states, waits }, culpritCount, showsWaits }: MapLegendProps): ReactNode {
  const counts = useMemo(() => countStates(states), [states]);
  return (
    <ul className="legend rank-legend figures" aria-label="Legend">
      {culpritCount > 0 && (
        <li>
          <span className="state-label">
            <span className="state-tile culprit" />
            Culprit
          </span>{' '}
          <strong>{formatCount(culpritCount)}</strong>
        </li>
      )}
      {showsWaits &&
        (waits.longestMs > 0 ? <WaitScale longestMs={waits.longestMs} /> : <li>No rank waits.</li>)}
      {counts
        .filter(([state]) => !showsWaits || !isInsideMpi(state))
        .map(([state, count]) => (
          <li key={state}>
            <StateLabel state={state} /> <strong>{formatCount(count)}</strong>
          </li>
        ))}
    </ul>
  );
}

function WaitScale({ longestMs }: { longestMs: number }): ReactNode {
  const shares = Array.from({ length: WAIT_LEVELS }, (_, index) => (index + 1) / WAIT_LEVELS);
  return (
    <li>
      Waited 0 s
      {shares.map((share) => (
        <span key={share} className="state-tile wait-tile" data-hue="amber">
          <span style={{ height: `${100 * share}%`, opacity: 0.6 * share }} />
        </span>
      ))}
      to <strong>{formatDuration(longestMs)}</strong>
    </li>
  );
}
