import { printable, type RunView } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import { useMemo, type ReactNode } from 'react';
import { useSeen } from '../alerts/alert-store.ts';
import { usePageTitle } from '../app/page-title.ts';
import { TransportPanel } from '../bench/transport-panel.tsx';
import type { Failure } from '../hub/hub-client.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { RankDrawer } from '../rank-drawer/rank-drawer.tsx';
import { RankMapPanel } from '../rank-map/rank-map-panel.tsx';
import { blameOf } from '../ranks/blame.ts';
import { useSignedIn } from '../session/session-store.ts';
import { hasPast, TimeBar } from '../time/time-bar.tsx';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { OtherFindings } from '../verdict/other-findings.tsx';
import { VerdictCard } from '../verdict/verdict-card.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import { Views } from '../views/views.tsx';
import { RunFacts } from './run-facts.tsx';
import { RunHeader } from './run-header.tsx';
import { RunNotes } from './run-notes.tsx';
import { RunWarnings } from './run-warnings.tsx';
import { useHistoryInput, useMoment, useStepInput } from './selection.ts';
import './run.css';

export function RunPage(): ReactNode {
  const { trpc } = useSignedIn();
  const moment = useMoment();
  const { view: present, failure } = useLiveView(trpc.runs.follow.subscriptionOptions(useStepInput()));
  const { latest: past } = useLiveView(
    trpc.runs.follow.subscriptionOptions(moment, { enabled: moment.atMs !== undefined }),
    { cacheName: 'past' },
  );
  const run = moment.atMs === undefined ? present : (past ?? present);
  if (failure) return <RunFailure id={moment.id} failure={failure} />;
  return present && run ? <Run run={run} present={present} /> : <Loading what="the run" />;
}

/** `run` is the run at the time cursor. The verdict is always of the `present`, so that looking back hides no alarm. */
function Run({ run, present }: { run: RunView; present: RunView }): ReactNode {
  const { trpc } = useSignedIn();
  const input = useHistoryInput();
  const { id, rank } = input;
  const { latest: timeline } = useLiveView(trpc.views.timeline.subscriptionOptions(input));
  const blame = useMemo(() => blameOf(run.findings), [run.findings]);
  // The hub sends findings in the order of the verdict: open ones first, the root cause leading.
  const mainFinding = present.findings.find(({ status }) => status === 'open');
  const isCalm = present.verdict.tone === 'healthy' || present.verdict.tone === 'neutral';
  usePageTitle(`${isCalm ? '' : `${verdictLook(present).label}: `}${printable(run.name)}`);
  useSeen(id);

  return (
    <>
      <div className="page run-page">
        <RunHeader run={present} />
        <VerdictCard run={present} finding={mainFinding} />
        <RunNotes notes={present.notes} />
        <OtherFindings
          run={present}
          title={mainFinding ? 'Other findings' : 'Earlier findings'}
          findings={present.findings.filter((finding) => finding !== mainFinding)}
        />
        <RunWarnings run={present} />
        <div className="run-columns">
          <RankMapPanel run={run} blame={blame} />
          <Views run={run} present={present} blame={blame} timeline={timeline} />
          <div className="run-side">
            {run.benchmark && run.watchedRanks > 0 && !mainFinding && <TransportPanel run={run} />}
            <RunFacts run={present} />
          </div>
        </div>
        {timeline && hasPast(timeline) && (
          <TimeBar timeline={timeline} run={run} isLive={present.status === 'running'} />
        )}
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
