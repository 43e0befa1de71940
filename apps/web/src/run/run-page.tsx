import { printable, type RunView } from '@rankwatch/core';
import { Link, useParams } from '@tanstack/react-router';
import { useMemo, type ReactNode } from 'react';
import { ActivityPanel } from '../activity/activity-panel.tsx';
import { usePageTitle } from '../app/page-title.ts';
import { ResultsPanel } from '../bench/results-panel.tsx';
import { TransportPanel } from '../bench/transport-panel.tsx';
import type { Failure } from '../hub/hub-client.ts';
import { RankDrawer } from '../rank-drawer/rank-drawer.tsx';
import { RankMapPanel } from '../rank-map/rank-map-panel.tsx';
import { RankTablePanel } from '../rank-table/rank-table-panel.tsx';
import { blameOf } from '../ranks/blame.ts';
import { StacksPanel } from '../stacks/stacks-panel.tsx';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { OtherFindings } from '../verdict/other-findings.tsx';
import { VerdictCard } from '../verdict/verdict-card.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import { useRun } from './live-run.ts';
import { NoRanks } from './no-ranks.tsx';
import { OutputPanel } from './output-panel.tsx';
import { RunFacts } from './run-facts.tsx';
import { RunHeader } from './run-header.tsx';
import { RunWarnings } from './run-warnings.tsx';
import { useSelectedRank } from './selection.ts';
import './run.css';

export function RunPage(): ReactNode {
  const { id } = useParams({ from: '/runs/$id' });
  const { view, failure } = useRun(id);
  if (failure) return <RunFailure id={id} failure={failure} />;
  return view ? <Run run={view} /> : <Loading what="the run" />;
}

function Run({ run }: { run: RunView }): ReactNode {
  const rank = useSelectedRank();
  const blame = useMemo(() => blameOf(run.findings), [run.findings]);
  // The hub sends findings in the order of the verdict: open ones first, the root cause leading.
  const quoted = run.findings.find(({ status }) => status === 'open');
  const isCalm = run.verdict.tone === 'healthy' || run.verdict.tone === 'neutral';
  usePageTitle(`${isCalm ? '' : `${verdictLook(run).label}: `}${printable(run.name)}`);

  return (
    <>
      <div className="page run-page">
        <RunHeader run={run} />
        <VerdictCard run={run} finding={quoted} />
        <OtherFindings
          title={quoted ? 'Other findings' : 'Earlier findings'}
          findings={run.findings.filter((finding) => finding !== quoted)}
        />
        <RunWarnings run={run} />
        <div className={run.benchmark ? 'run-columns bench-columns' : 'run-columns'}>
          <div className="run-column">
            {run.benchmark && <ResultsPanel run={run} />}
            {run.worldSize === 0 ? (
              !run.benchmark && <NoRanks run={run} />
            ) : (
              <>
                <RankMapPanel run={run} blame={blame} />
                <RankTablePanel run={run} blame={blame} />
                <StacksPanel run={run} />
              </>
            )}
            {run.hasOutput && <OutputPanel id={run.id} />}
          </div>
          <div className="run-column run-side">
            {run.benchmark && run.watchedRanks > 0 && <TransportPanel run={run} />}
            {run.watchedRanks > 0 && <ActivityPanel run={run} />}
            <RunFacts run={run} />
          </div>
        </div>
      </div>
      {rank !== undefined && <RankDrawer run={run} rank={rank} isCulprit={blame.culprits.has(rank)} />}
    </>
  );
}

function RunFailure({ id, failure }: { id: string; failure: Failure }): ReactNode {
  const isMissing = failure.code === 'NOT_FOUND' || failure.code === 'BAD_REQUEST';
  const title = isMissing ? 'No such run' : 'Cannot show this run';
  usePageTitle(title);
  return (
    <PageMessage icon={isMissing ? 'question' : 'warning'} title={title}>
      {isMissing ? (
        <p>
          This hub has no run <code>{printable(id)}</code> that you may see. It may belong to somebody else or
          to another hub, or have been deleted to make room.
        </p>
      ) : (
        <p>{failure.message} This page keeps trying.</p>
      )}
      <Link to="/" className="button">
        See all runs
      </Link>
    </PageMessage>
  );
}
