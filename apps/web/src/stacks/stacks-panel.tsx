import { countOf, formatCount, type RunView, type StacksView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { createLiveView } from '../hub/live-view.ts';
import { Panel } from '../ui/panel.tsx';
import { StackTree } from './stack-tree.tsx';
import { TakeStacks } from './take-stacks.tsx';

const useStacks = createLiveView<string, StacksView>((api, id, observer) =>
  api.stacks.follow.subscribe({ id }, observer),
);

export function StacksPanel({ run }: { run: RunView }): ReactNode {
  const { view } = useStacks(run.id);
  const hasAny = view !== undefined && view.rows.length + view.problems.length > 0;
  if (!view || (!hasAny && run.status !== 'running')) return null;
  const coverage = hasAny
    ? `Of ${formatCount(view.rankCount)} of ${countOf(run.worldSize, 'rank')}.`
    : 'None yet. A finding has those of its ranks taken.';
  return (
    <Panel title="Stacks" aside={<TakeStacks run={run} label="Take all stacks" />}>
      <div className="stacks-body">
        {hasAny && <StackTree stacks={view} />}
        <p className="faint">
          {view.isPending ? 'Taking stacks…' : coverage} {view.movedOn && `Moved on since: ${view.movedOn}.`}
        </p>
      </div>
    </Panel>
  );
}
