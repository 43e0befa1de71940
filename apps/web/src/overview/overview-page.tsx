import { filterChoices, formatCount, limits } from '@rankwatch/core';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { useSeen } from '../alerts/alert-store.ts';
import { countHidden, describeCounts, useStuckCounts } from '../alerts/stuck-counts.ts';
import { usePageTitle } from '../app/page-title.ts';
import { HostMapPanel } from '../host-map/host-map-panel.tsx';
import { useLiveChanges } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { GettingStarted } from '../start/getting-started.tsx';
import { SweepProblems } from '../sweeps/sweep-problems.tsx';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { Problem } from '../ui/problem.tsx';
import { toneLooks } from '../verdict/verdict-look.ts';
import { FilterBar } from './filter-bar.tsx';
import { FleetSummary } from './fleet-summary.tsx';
import { mergeChoices } from './run-filter.ts';
import { RunList } from './run-list.tsx';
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
  const allCounts = useStuckCounts();
  const hidden = isFiltered && view ? describeCounts(countHidden(allCounts, view)) : '';
  const counts = describeCounts(allCounts);
  usePageTitle(counts ? `${counts} · Overview` : 'Overview');
  useSeen();

  return (
    <div className="page overview">
      <header className="page-header">
        <div className="overview-title">
          <h1>Overview</h1>
          {counts && (
            <Badge
              look={{
                ...toneLooks[allCounts.stuckCount > allCounts.suspectCount ? 'stuck' : 'suspect'],
                label: counts,
              }}
            />
          )}
        </div>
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
      {hidden && (
        <Notice hue="amber">
          Hidden by these filters: <strong>{hidden}</strong>.{' '}
          <Link to="/" className="rank-link">
            Clear the filters
          </Link>
        </Notice>
      )}
      {overview && <SharedStalls overview={overview} />}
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
        <RunList key={JSON.stringify([filter, overview.listedStall])} overview={overview} limit={limit}>
          {!isFiltered && principal.role !== 'user' && <SweepProblems />}
        </RunList>
      )}
      {runs && runs.length >= limit && (
        <footer className="run-list-footer">
          {limit < limits.listedRuns ? (
            <button type="button" className="button" onClick={() => setLimit(limit + PAGE_RUNS)}>
              Show more runs
            </button>
          ) : (
            <p className="faint">Each list ends at {formatCount(limit)} runs. Search to find another.</p>
          )}
        </footer>
      )}
    </div>
  );
}
