import { countOf } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { useViewInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Empty } from '../ui/empty.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import { WaitGraph } from './wait-graph.tsx';
import './waits.css';

export function Waits(): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: view, failure } = useLiveView(trpc.views.waits.subscriptionOptions(useViewInput()));
  if (!view) return <ViewPlaceholder failure={failure} />;
  const { edges, groups, omittedRanks, ranksWithoutTables, sampledRanks } = view;
  if (edges.length === 0 && ranksWithoutTables === 0 && !groups.some(({ isCulprit }) => isCulprit))
    return (
      <Empty title="No rank is known to wait">
        A rank shows here once it has been in one call for a second.
      </Empty>
    );
  return (
    <>
      <ViewBar about="An arrow leads from ranks that wait to those that they wait for.">
        <ul className="legend wait-legend" aria-label="Legend of the graph">
          {edges.some(({ isInCycle }) => isInCycle) && <li data-kind="cycle">The cycle</li>}
          {edges.some(({ isTransfer }) => isTransfer) && <li data-kind="transfer">Both ends are posted</li>}
        </ul>
      </ViewBar>
      <WaitGraph view={view} />
      {omittedRanks > 0 && (
        <p className="faint">
          Not drawn: {countOf(omittedRanks, 'rank')} in smaller groups, further from the culprits.
        </p>
      )}
      {sampledRanks !== null && (
        <p className="faint">
          The arrows are those of {countOf(sampledRanks, 'rank')}: culprits, odd ranks and a sample of each
          group.
        </p>
      )}
      {sampledRanks === null && ranksWithoutTables > 0 && (
        <p className="faint">
          Grouped by their call alone, for want of their tables: {countOf(ranksWithoutTables, 'rank')}.
        </p>
      )}
    </>
  );
}
