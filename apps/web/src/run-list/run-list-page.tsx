import { formatCount, limits, type RunListing } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { createLiveView } from '../hub/live-view.ts';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { AgentCount } from './agent-count.tsx';
import { FirstUse } from './first-use.tsx';
import { placeRuns, sectionNames, sectionOf, type Place } from './run-sections.ts';
import { RunTable } from './run-table.tsx';
import './run-list.css';

const PAGE_RUNS = 100;

const useRuns = createLiveView<number, RunListing[]>((api, limit, observer) =>
  api.runs.followList.subscribe({ limit }, observer),
);

export function RunListPage(): ReactNode {
  const [limit, setLimit] = useState(PAGE_RUNS);
  const { latest: runs, failure } = useRuns(limit);
  const stuckCount = runs?.filter((run) => sectionOf(run) === 'Stuck').length ?? 0;
  usePageTitle(stuckCount > 0 ? `${stuckCount} stuck · Runs` : 'Runs');

  return (
    <div className="page">
      <header className="page-header">
        <h1>Runs</h1>
        <AgentCount />
      </header>
      {failure && (
        <Notice hue="red" role="alert">
          Cannot list the runs, and will keep trying. {failure.message}
        </Notice>
      )}
      {!runs && !failure && <Loading what="the runs" />}
      {runs?.length === 0 && <FirstUse />}
      {runs && runs.length > 0 && <RunSections runs={runs} />}
      {runs && runs.length >= limit && (
        <footer className="run-list-footer">
          {limit < limits.listedRuns ? (
            <button type="button" className="button" onClick={() => setLimit(limit + PAGE_RUNS)}>
              Show older runs
            </button>
          ) : (
            <p className="faint">
              These are the newest {formatCount(limit)} runs. An older one still opens by its link.
            </p>
          )}
        </footer>
      )}
    </div>
  );
}

function RunSections({ runs }: { runs: RunListing[] }): ReactNode {
  const [held, setHeld] = useState<Place[] | null>(null);
  const places = placeRuns(runs, held);
  const isBehind = placeRuns(runs, null).some(
    ({ run, section }, index) => places[index]?.run.id !== run.id || places[index].section !== section,
  );
  return (
    <div className="run-sections" onPointerEnter={() => setHeld(places)} onPointerLeave={() => setHeld(null)}>
      {sectionNames.map((name) => {
        const members = places.filter(({ section }) => section === name).map(({ run }) => run);
        return members.length > 0 && <RunTable key={name} section={name} runs={members} />;
      })}
      {isBehind && (
        <output className="run-list-held">The list has changed. Move the pointer off it to see.</output>
      )}
    </div>
  );
}
