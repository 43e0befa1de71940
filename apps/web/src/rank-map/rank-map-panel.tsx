import { formatCount, stateAt, type RunView, type ShownState } from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import type { Blame } from '../ranks/blame.ts';
import { StateLabel } from '../ranks/state-label.tsx';
import { stateLooks } from '../ranks/state-look.ts';
import { Panel } from '../ui/panel.tsx';
import { RankGroups } from './rank-groups.tsx';
import { RankMap } from './rank-map.tsx';
import './rank-map.css';

export function RankMapPanel({ run, blame }: { run: RunView; blame: Blame }): ReactNode {
  return (
    <Panel
      title={run.endedAt === null ? 'Ranks' : 'Ranks, as last seen'}
      aside={<Legend states={run.states} culpritCount={blame.culprits.size} />}
    >
      <RankMap states={run.states} culprits={blame.culprits} />
      <RankGroups groups={run.groups} omitted={run.omittedGroups} />
    </Panel>
  );
}

function countStates(states: string): [ShownState, number][] {
  const counts = new Map<ShownState, number>();
  for (let rank = 0; rank < states.length; rank++) {
    const state = stateAt(states, rank);
    counts.set(state, (counts.get(state) ?? 0) + 1);
  }
  return [...counts].toSorted(([a], [b]) => stateLooks[b].severity - stateLooks[a].severity);
}

function Legend({ states, culpritCount }: { states: string; culpritCount: number }): ReactNode {
  const counts = useMemo(() => countStates(states), [states]);
  return (
    <ul className="rank-legend figures" aria-label="Legend">
      {counts.map(([state, count]) => (
        <li key={state}>
          <StateLabel state={state} /> <strong>{formatCount(count)}</strong>
        </li>
      ))}
      {culpritCount > 0 && (
        <li>
          <span className="state-label">
            <span className="state-tile culprit" />
            Culprit
          </span>{' '}
          <strong>{formatCount(culpritCount)}</strong>
        </li>
      )}
    </ul>
  );
}
