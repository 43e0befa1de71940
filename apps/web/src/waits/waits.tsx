import { countOf, type WaitView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { createRunView } from '../hub/live-view.ts';
import { useViewInput, type ViewInput } from '../run/selection.ts';
import { Empty } from '../ui/empty.tsx';
import { Awaited, ViewBar } from '../views/view-parts.tsx';
import { WaitGraph } from './wait-graph.tsx';
import './waits.css';

const useWaits = createRunView<ViewInput, WaitView>((api, input, observer) =>
  api.views.waits.subscribe(input, observer),
);

export function Waits(): ReactNode {
  const { latest: view, failure } = useWaits(useViewInput());
  if (!view) return <Awaited failure={failure} />;
  const { edges, groups, omittedRanks, ranksWithoutTables } = view;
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
      {ranksWithoutTables > 0 && (
        <p className="faint">
          Grouped by their call alone, for want of their tables: {countOf(ranksWithoutTables, 'rank')}.
        </p>
      )}
    </>
  );
}
