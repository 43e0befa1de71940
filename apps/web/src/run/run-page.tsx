import { isOpen, printable, type RunPageView } from '@rankwatch/core';
import { Link, Navigate, useParams } from '@tanstack/react-router';
import { useMemo, type ReactNode } from 'react';
import { CrossCheckResult } from '../actions/cross-check-result.tsx';
import { useSeen } from '../alerts/alert-store.ts';
import { usePageTitle } from '../app/page-title.ts';
import { TransportPanel } from '../bench/transport-panel.tsx';
import type { Failure } from '../hub/hub-client.ts';
import { useLiveChanges, useLiveView } from '../hub/use-live-view.ts';
import { RankDrawer } from '../rank-drawer/rank-drawer.tsx';
import { RankMapPanel } from '../rank-map/rank-map-panel.tsx';
import { blameOf } from '../ranks/blame.ts';
import { useSignedIn } from '../session/session-store.ts';
import { SourcePanel } from '../source/source-panel.tsx';
import { hasPast, TimeBar } from '../time/time-bar.tsx';
import { StepList } from '../steps/step-list.tsx';
import { Notice } from '../ui/notice.tsx';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { OtherAdvisories } from '../verdict/other-advisories.tsx';
import { OtherFindings } from '../verdict/other-findings.tsx';
import { VerdictCard } from '../verdict/verdict-card.tsx';
import { verdictLook } from '../verdict/verdict-look.ts';
import { Views } from '../views/views.tsx';
import { RunFacts } from './run-facts.tsx';
import { RunHeader } from './run-header.tsx';
import { RunNotices } from './run-notices.tsx';
import { RunNotes } from './run-notes.tsx';
import { RunWarnings } from './run-warnings.tsx';
import { namesPartOfStep, StepContext, useHistoryInput, useMoment, useRunSearch } from './selection.ts';
import './run.css';

/** `leading` is the run with its step in trouble. It is always followed, so that looking at another step hides no alarm. */
export function RunPage(): ReactNode {
  const { trpc } = useSignedIn();
  const { id } = useParams({ from: '/runs/$id' });
  const { view: leading, failure } = useLiveChanges(trpc.runs.followPage.subscriptionOptions({ id }));
  if (failure) return <RunFailure id={id} failure={failure} />;
  return leading ? <Run leading={leading} /> : <Loading what="the run" />;
}

function Run({ leading }: { leading: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const { id } = leading;
  const search = useRunSearch();
  const step = search.step?.toString() ?? leading.step;
  const isOther = step !== leading.step;
  const other = useLiveChanges(
    trpc.runs.followPage.subscriptionOptions({ id, step: step ?? undefined }, { enabled: isOther }),
    { cacheName: 'other step' },
  );
  const shown = isOther ? other.view : leading;
  const present = useMemo(() => shown && withOwnFindings(shown), [shown]);
  // The hub sends findings in the order of the verdict: open ones first, the root cause leading.
  const quoted = withOwnFindings(leading).findings.find(isOpen);
  const advisory = leading.advisories.find(
    (each) => leading.verdict.tone === 'advisory' && each.step === leading.step,
  );
  const isCalm = leading.verdict.tone === 'healthy' || leading.verdict.tone === 'neutral';
  usePageTitle(`${isCalm ? '' : `${verdictLook(leading).label}: `}${printable(leading.name)}`);
  useSeen(id);

  return (
    <StepContext value={step}>
      {search.step === undefined && step !== null && namesPartOfStep(search) && (
        <Navigate from="/runs/$id" to="." search={{ ...search, step: Number(step) }} replace />
      )}
      <div className="page run-page">
        <RunHeader run={leading} shown={present} />
        <RunNotices run={leading} />
        {search.checks && <CrossCheckResult run={leading} checks={search.checks} />}
        <VerdictCard run={leading} finding={quoted} advisory={advisory} />
        <RunNotes notes={leading.notes} />
        <StepList run={shown ?? leading} />
        <OtherFindings run={shown ?? leading} quoted={quoted} />
        <OtherAdvisories run={shown ?? leading} quoted={advisory} />
        {present ? (
          <Step present={present} />
        ) : other.failure ? (
          <Notice hue="grey" role="alert">
            {other.failure.message}{' '}
            <Link from="/runs/$id" to="." className="rank-link">
              Back to the run
            </Link>
          </Notice>
        ) : (
          <Loading what="the step" />
        )}
      </div>
    </StepContext>
  );
}

/** The hub sends the findings and advisories of all steps, and another step's ranks are not these. */
function withOwnFindings(view: RunPageView): RunPageView {
  // A list that stays the same object spares all that is computed from its ranks.
  const own = <Each extends { step: string }>(all: Each[]): Each[] =>
    all.every(({ step }) => step === view.step) ? all : all.filter(({ step }) => step === view.step);
  return { ...view, findings: own(view.findings), advisories: own(view.advisories) };
}

/** The step on show. `run` is that step at the time cursor. */
function Step({ present }: { present: RunPageView }): ReactNode {
  const { trpc } = useSignedIn();
  const moment = useMoment();
  const input = useHistoryInput();
  const { rank } = input;
  const isPast = moment.atMs !== undefined;
  const { latest: past } = useLiveChanges(
    trpc.runs.followPage.subscriptionOptions(moment, { enabled: isPast }),
    {
      cacheName: 'past',
    },
  );
  const run = useMemo(() => (isPast && past ? withOwnFindings(past) : present), [isPast, past, present]);
  const { latest: timeline } = useLiveView(trpc.views.timeline.subscriptionOptions(input));
  const { span } = useRunSearch();
  const { latest: time } = useLiveView(trpc.views.time.subscriptionOptions({ ...moment, span }));
  const { findings, advisories } = run;
  const blame = useMemo(() => blameOf({ findings, advisories }), [findings, advisories]);
  const showsTransport = run.benchmark && run.watchedRanks > 0 && !present.findings.some(isOpen);

  return (
    <>
      <RunWarnings run={present} />
      <SourcePanel run={present} />
      <div className="run-columns">
        <RankMapPanel run={run} present={present} blame={blame} time={time} />
        <Views run={run} present={present} blame={blame} timeline={timeline} time={time} />
        <div className="run-side">
          {showsTransport && <TransportPanel run={run} />}
          <RunFacts run={present} />
        </div>
      </div>
      {timeline && hasPast(timeline) && <TimeBar timeline={timeline} run={run} present={present} />}
      {rank !== undefined && (
        <RankDrawer
          run={run}
          present={present}
          rank={rank}
          time={time}
          isCulprit={blame.culprits.has(rank)}
        />
      )}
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
