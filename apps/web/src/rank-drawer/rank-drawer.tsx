import {
  countOf,
  formatCount,
  formatDuration,
  isOpen,
  printable,
  type RunPageView,
  type TimeView,
} from '@rankwatch/core';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { isReporting, shownStepOf } from '../steps/shown-step.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { CallName } from '../ranks/call-name.tsx';
import { describeQuiet } from '../ranks/call-wording.ts';
import { StateLabel } from '../ranks/state-label.tsx';
import { useMoment, useRunSearch, useSelectRank } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { RankStacks } from '../stacks/rank-stacks.tsx';
import { Badge } from '../ui/badge.tsx';
import { Fact } from '../ui/fact.tsx';
import { Icon } from '../ui/icon.tsx';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { RankTables } from './rank-tables.tsx';
import { TimeSection } from './time-section.tsx';
import './rank-drawer.css';

interface RankDrawerProps {
  /** At the time cursor. */
  run: RunPageView;
  present: RunPageView;
  rank: number;
  time: TimeView | undefined;
  isCulprit: boolean;
}

/** It is not modal: the map and the table stay usable, and choose what it shows. */
export function RankDrawer({ run, present, rank, time, isCulprit }: RankDrawerProps): ReactNode {
  const select = useSelectRank();
  const drawer = useRef<HTMLElement>(null);
  const exists = rank < run.worldSize;

  const closeOnEscape = useEffectEvent((event: KeyboardEvent) => {
    // Escape closes one layer, and a dialog or a menu lies above this one.
    if (event.key === 'Escape' && !document.querySelector('dialog[open], :popover-open')) select(undefined);
  });
  useEffect(() => {
    const opener = document.activeElement;
    const listener = (event: KeyboardEvent): void => closeOnEscape(event);
    drawer.current?.focus({ preventScroll: true });
    addEventListener('keydown', listener);
    return () => {
      removeEventListener('keydown', listener);
      const hasLostFocus = document.activeElement === document.body;
      if (hasLostFocus && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);

  // The page is a CSS container, which some browsers would fix the drawer to.
  return createPortal(
    <aside ref={drawer} className="drawer" aria-label={`Rank ${rank} details`} tabIndex={-1}>
      <header>
        <h2>Rank {rank}</h2>
        {present.stepCount > 1 && <span className="faint">of step {present.step}</span>}
        {run.pastMs !== null && <span className="faint">after {formatDuration(run.pastMs)}</span>}
        {isCulprit && <Badge look={{ hue: 'red', icon: 'target', label: 'Culprit' }} />}
        <div className="drawer-buttons">
          <button
            type="button"
            className="button quiet"
            aria-label="Previous rank"
            disabled={!exists || rank === 0}
            onClick={() => select(rank - 1)}
          >
            <Icon name="left" />
          </button>
          <button
            type="button"
            className="button quiet"
            aria-label="Next rank"
            disabled={rank >= run.worldSize - 1}
            onClick={() => select(rank + 1)}
          >
            <Icon name="right" />
          </button>
          <button
            type="button"
            className="button quiet"
            aria-label="Close"
            title="Close (Escape)"
            onClick={() => select(undefined)}
          >
            <Icon name="cross" />
          </button>
        </div>
      </header>
      <div className="drawer-body" tabIndex={0}>
        {exists ? (
          <RankDetails run={run} rank={rank} time={time} />
        ) : (
          <Notice hue="grey">
            {shownStepOf(run)?.hasRanks === false
              ? 'Only the totals of this step are kept.'
              : `There is no rank ${rank}: this ${present.stepCount > 1 ? 'step' : 'run'} has ${countOf(run.worldSize, 'rank')}.`}
          </Notice>
        )}
      </div>
    </aside>,
    document.querySelector('main') ?? document.body,
  );
}

function RankDetails({ run, rank, time }: Pick<RankDrawerProps, 'run' | 'rank' | 'time'>): ReactNode {
  const { trpc } = useSignedIn();
  const { stack: stackMs, against: againstMs } = useRunSearch();
  const { latest: view, failure } = useLiveView(
    trpc.runs.followRank.subscriptionOptions({ ...useMoment(), rank, stackMs, againstMs }),
    { subjectFields: ['id', 'step', 'rank'] },
  );
  if (failure) return <Notice hue="red">{failure.message}</Notice>;
  if (!view) return <Loading what="the rank" />;
  const { state, call, site, place, host, pid, quietMs, completedCalls } = view.row;
  const quiet = describeQuiet(state, quietMs);
  // Under a finding, the stack and the tables matter more.
  const isStuck = run.findings.some(isOpen);
  const ownTime = time && run.isTimed && <TimeSection time={time} rank={rank} />;
  return (
    <>
      <dl className="facts">
        <Fact name={run.status === 'lost' ? 'Last known' : 'State'}>
          <StateLabel state={state} sleep={view.row.sleep} />
          {quiet && (state === 'computing' ? `, ${quiet}` : ` for ${quiet}`)}
        </Fact>
        {place && (
          <Fact name="Call">
            <CallName call={place.call} state={state} /> at <code>{printable(place.site)}</code>
          </Fact>
        )}
        {call && (
          <Fact name={place ? 'MPI call' : 'Call'}>
            <CallName call={call} state={state} />
            {site && (
              <>
                {' '}
                at <code>{printable(site)}</code>
              </>
            )}
          </Fact>
        )}
        <Fact name="Process">{host === null ? 'not seen' : `${pid ?? 'unknown'} on ${printable(host)}`}</Fact>
        <Fact name="Calls done">
          {completedCalls === null
            ? run.pastMs === null
              ? 'not observable'
              : 'not kept'
            : formatCount(completedCalls)}
        </Fact>
      </dl>
      {!isStuck && ownTime}
      <RankStacks run={run} view={view} />
      <RankTables view={view} isLive={isReporting(run)} />
      {isStuck && ownTime}
    </>
  );
}
