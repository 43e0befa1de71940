import { countOf, formatCount, type RunView, type StacksView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { createRunView } from '../hub/live-view.ts';
import { useMoment, type MomentInput } from '../run/selection.ts';
import { Empty } from '../ui/empty.tsx';
import { Awaited, ViewBar } from '../views/view-parts.tsx';
import { StackTree } from './stack-tree.tsx';
import { TakeStacks } from './take-stacks.tsx';

const useStacks = createRunView<MomentInput, StacksView>((api, input, observer) =>
  api.stacks.follow.subscribe(input, observer),
);

export function Stacks({ run }: { run: RunView }): ReactNode {
  const { latest: view, failure } = useStacks(useMoment());
  if (!view) return <Awaited failure={failure} />;
  const coverage = `The stacks of ${formatCount(view.rankCount)} of ${countOf(run.worldSize, 'rank')}, merged from the outermost frame inwards.`;
  return (
    <>
      <ViewBar
        about={
          view.isPending
            ? 'Taking stacks…'
            : `${coverage} ${view.movedOn && `Moved on since: ${view.movedOn}.`}`
        }
      >
        <TakeStacks run={run} label="Take all stacks" />
      </ViewBar>
      {view.rows.length + view.problems.length > 0 ? (
        <StackTree stacks={view} />
      ) : (
        <Empty title="No stacks">
          A finding has those of its ranks taken. While a job runs, whoever may stop it can take more.
        </Empty>
      )}
    </>
  );
}
