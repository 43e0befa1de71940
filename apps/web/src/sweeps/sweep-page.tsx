import { countOf, printable } from '@rankwatch/core';
import { describeSweepRun, isUnderWay, type SweepRun } from '@rankwatch/core/sweeps';
import type { SweepView } from '@rankwatch/hub';
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { asSentence } from '../hub/hub-client.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { Panel } from '../ui/panel.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { CellFailures } from './cell-failures.tsx';
import { chosenPoint } from './chosen-point.ts';
import { HeatMap } from './heat-map.tsx';
import { NextRun } from './next-run.tsx';
import { Regressions } from './regressions.tsx';
import { SweepActions } from './sweep-actions.tsx';
import { sweepRunLook } from './sweep-look.ts';
import type { SweepSearch } from './sweep-search.ts';
import { TrendPanel } from './trend-panel.tsx';
import './sweeps.css';

export function SweepPage(): ReactNode {
  const { trpc } = useSignedIn();
  const { name } = useParams({ from: '/sweeps/$name' });
  const { run, against, page } = useSearch({ from: '/sweeps/$name' });
  const { latest: sweep, failure } = useLiveView(
    trpc.sweeps.follow.subscriptionOptions({ name, run, against, page }),
    { subjectFields: ['name'] },
  );
  usePageTitle(`${printable(name)} · Sweeps`);
  if (failure) {
    return (
      <PageMessage icon="question" title="Cannot show this sweep">
        <p>{printable(asSentence(failure.message))}</p>
        <Link to="/sweeps" className="button">
          See all sweeps
        </Link>
      </PageMessage>
    );
  }
  if (!sweep) return <Loading what="the sweep" />;
  return (
    <div className="page overview">
      <header className="page-header">
        <div className="run-title">
          <h1>{sweep.name}</h1>
          <p className="faint">
            {sweep.subject && (
              <>
                <code>{printable(sweep.subject)}</code> ·{' '}
              </>
            )}
            {countOf(sweep.cellCount, 'cell')} · <NextRun sweep={sweep} />
          </p>
        </div>
        <SweepActions sweep={sweep} />
      </header>
      {sweep.run ? (
        <Results sweep={sweep} run={sweep.run} />
      ) : (
        <Empty title="It has not run yet">Its results appear here as they are measured.</Empty>
      )}
    </div>
  );
}

function Results({ sweep, run }: { sweep: SweepView; run: SweepRun }): ReactNode {
  const search = useSearch({ from: '/sweeps/$name' });
  const navigate = useNavigate({ from: '/sweeps/$name' });
  const choose = (choice: SweepSearch): void =>
    void navigate({ search: (earlier) => ({ ...earlier, ...choice }), resetScroll: false });
  const chosen = chosenPoint(search, sweep);
  const runs = sweep.runs.map(({ id, trigger, startedAt, status, failingCells }) => (
    <option key={id} value={id}>
      {new Date(startedAt).toLocaleString('sv')}
      {trigger === 'import' && ', imported'}
      {status === 'finished' ? failingCells > 0 && ', failed' : `, ${status}`}
    </option>
  ));
  const choosers = (
    <div className="sweep-choosers">
      <select
        className="field"
        aria-label="Run"
        value={search.run ?? ''}
        onChange={({ target }) => choose({ run: target.value || undefined })}
      >
        <option value="">The latest run</option>
        {runs}
      </select>
      against
      <select
        className="field"
        aria-label="Against"
        value={search.against ?? ''}
        onChange={({ target }) => choose({ against: target.value || undefined })}
      >
        <option value="">what was usual before it</option>
        {runs}
      </select>
      {sweep.pages > 1 && (
        <select
          className="field"
          aria-label="Page"
          value={search.page ?? 0}
          onChange={({ target }) => choose({ page: target.selectedIndex })}
        >
          {Array.from({ length: sweep.pages }, (_, page) => (
            <option key={page} value={page}>
              Page {page + 1}
            </option>
          ))}
        </select>
      )}
    </div>
  );
  return (
    <>
      <section className="panel sweep-status" aria-label="Status">
        <Badge look={sweepRunLook(run)} />
        <p>{describeSweepRun(run)}</p>
        {isUnderWay(run) && (
          <progress value={run.progress.done} max={run.progress.total} aria-label="Progress" />
        )}
        {isUnderWay(run) && run.current && (
          <Link to="/runs/$id" params={{ id: run.current }} className="rank-link">
            This trial
          </Link>
        )}
        {!isUnderWay(run) && (
          <span className="faint small">
            Run of <Timestamp at={run.startedAt} />
          </span>
        )}
      </section>
      {sweep.latest && sweep.latest.id !== run.id && <LatestRun run={sweep.latest} />}
      <CellFailures cells={sweep.cells} />
      <Regressions sweep={sweep} chosen={chosen} />
      {chosen && <TrendPanel run={run} point={chosen} />}
      <Panel title="Matrix" aside={choosers}>
        <HeatMap cells={sweep.cells} run={run} chosen={chosen} />
      </Panel>
    </>
  );
}

/** A webhook's link names its run for good, and an old green run must not pass for the sweep's state. */
function LatestRun({ run }: { run: SweepRun }): ReactNode {
  return (
    <section className="panel sweep-status" aria-label="Latest run">
      <span>There is a newer run:</span>
      <Badge look={sweepRunLook(run)} />
      <span>{describeSweepRun(run)}</span>
      <Link
        from="/sweeps/$name"
        to="."
        search={(search) => ({ ...search, run: undefined })}
        className="rank-link small"
      >
        Show the latest run
      </Link>
    </section>
  );
}
