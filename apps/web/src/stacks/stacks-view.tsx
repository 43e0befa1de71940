import { countOf, formatCount, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { useMoment } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Empty } from '../ui/empty.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import { StackTree } from './stack-tree.tsx';
import { TakeStacks } from './take-stacks.tsx';

export function Stacks({ run }: { run: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: view, failure } = useLiveView(trpc.stacks.follow.subscriptionOptions(useMoment()));
  if (!view) return <ViewPlaceholder failure={failure} />;
  const coverage = `The latest stacks of ${formatCount(view.rankCount)} of ${countOf(run.worldSize, 'rank')}, merged from the outermost frame inwards.`;
  const { comparable } = view;
  return (
    <>
      <ViewBar
        about={
          view.isPending
            ? 'Taking stacks…'
            : `${coverage} ${view.movedOn && `Moved on since: ${view.movedOn}.`}`
        }
      >
        {comparable && (
          <RankLink
            rank={comparable.rank}
            className="button"
            choice={{ stack: comparable.stackMs, against: comparable.againstMs }}
          >
            Compare two of rank {comparable.rank}
          </RankLink>
        )}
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
