import { filterChoices, formatCount, limits } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { Fragment, useState, type ReactNode } from 'react';
import { useSeen } from '../alerts/alert-store.ts';
import { usePageTitle } from '../app/page-title.ts';
import { HostMapPanel } from '../host-map/host-map-panel.tsx';
import { useLiveChanges } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { GettingStarted } from '../start/getting-started.tsx';
import { SweepProblems } from '../sweeps/sweep-problems.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loading } from '../ui/loading.tsx';
import { Problem } from '../ui/problem.tsx';
import { FilterBar } from './filter-bar.tsx';
import { FleetSummary } from './fleet-summary.tsx';
import { mergeChoices } from './run-filter.ts';
import { arrangeRuns, sectionNames, type SectionRow } from './run-sections.ts';
import { RunTable } from './run-table.tsx';
import { SharedStalls } from './shared-stalls.tsx';
import './overview.css';

const PAGE_RUNS = 100;

export function OverviewPage(): ReactNode {
  const { trpc, principal } = useSignedIn();
  const filter = useSearch({ from: '/' });
  const navigate = useNavigate({ from: '/' });
  const { owner, account, partition, host, since, stall } = filter;
  const [limit, setLimit] = useState(PAGE_RUNS);
  const {
    view,
    latest: overview,
    failure,
  } = useLiveChanges(
    trpc.runs.followOverview.subscriptionOptions({
      limit,
      search: filter.q,
      category: filter.show,
      isMine: filter.mine,
      owner,
      account,
      partition,
      host,
      since,
      stall,
    }),
  );
  const jobs = { owner: filter.mine ? principal.person : owner, account, partition };
  const { latest: map } = useLiveChanges(trpc.cluster.followMap.subscriptionOptions(jobs));
  const runs = overview?.runs;
  const isFiltered = Object.values(filter).some(Boolean);
  const isEmpty = view?.runs.length === 0 && view.stuckCount === 0;
  const isFirstUse = isEmpty && !isFiltered;
  const stuckCount = overview?.stuckCount ?? 0;
  usePageTitle(stuckCount > 0 ? `${formatCount(stuckCount)} stuck · Overview` : 'Overview');
  useSeen();

  return (
    <div className="page overview">
      <header className="page-header">
        <h1>Overview</h1>
        <FleetSummary />
      </header>
      {isFirstUse ? (
        <GettingStarted />
      ) : (
        runs && (
          <FilterBar
            filter={filter}
            choices={mergeChoices(filterChoices(runs), map?.choices)}
            hosts={map?.hosts ?? []}
          />
        )
      )}
      {overview && <SharedStalls stalls={overview.stalls} listed={overview.listedStall} />}
      {map && map.hosts.length > 1 && (
        <HostMapPanel
          map={map}
          jobs={jobs}
          chosen={host}
          onChoose={(name) =>
            void navigate({ search: (search) => ({ ...search, host: name }), resetScroll: false })
          }
        />
      )}
      <Problem text={failure && `Cannot list the runs, and will keep trying. ${failure.message}`} />
      {!runs && !failure && <Loading what="the runs" />}
      {isEmpty && isFiltered && (
        <Empty title="No run matches">
          A run must have every word, and match every filter.{' '}
          <Link to="/" className="rank-link">
            Show all runs
          </Link>
        </Empty>
      )}
      {overview && (
        <RunSections key={JSON.stringify([filter, overview.listedStall])} overview={overview} limit={limit}>
          {!isFiltered && principal.role !== 'user' && <SweepProblems />}
        </RunSections>
      )}
      {runs && runs.length >= limit && (
        <footer className="run-list-footer">
          {limit < limits.listedRuns ? (
            <button type="button" className="button" onClick={() => setLimit(limit + PAGE_RUNS)}>
              Show older runs
            </button>
          ) : (
            <p className="faint">
              These are the newest {formatCount(limit)} runs. Search to find an older one.
            </p>
          )}
        </footer>
      )}
    </div>
  );
}

interface RunSectionsProps {
  overview: Overview;
  limit: number;
  /** They come after the stuck runs. */
  children: ReactNode;
}

function RunSections({ overview, limit, children }: RunSectionsProps): ReactNode {
  const { runs, idling } = overview;
  const [frozen, setFrozen] = useState<SectionRow[] | null>(null);
  const rows = arrangeRuns(runs, frozen, idling);
  const isBehind = arrangeRuns(runs, null, idling).some(
    ({ run, section }, index) => rows[index]?.run.id !== run.id || rows[index].section !== section,
  );
  return (
    <div
      className="run-sections"
      onPointerEnter={() => setFrozen(rows)}
      onPointerLeave={() => setFrozen(null)}
    >
      {sectionNames.map((name) => {
        const members = rows.filter(({ section }) => section === name).map(({ run }) => run);
        return (
          <Fragment key={name}>
            {members.length > 0 && (
              <RunTable section={name} runs={members} overview={overview} limit={limit} />
            )}
            {name === 'Stuck' && children}
          </Fragment>
        );
      })}
      {isBehind && (
        <output className="run-list-frozen">The list has changed. Move the pointer off it to see.</output>
      )}
    </div>
  );
}
