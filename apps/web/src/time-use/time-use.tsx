import {
  formatCount,
  formatDuration,
  type RunPageView,
  type TimeFigures,
  type TimelineView,
  type TimeSpan,
  type TimeView,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useChoose } from '../run/selection.ts';
import { Empty } from '../ui/empty.tsx';
import { Notice } from '../ui/notice.tsx';
import { Segments } from '../ui/segments.tsx';
import { ViewBar, ViewPlaceholder } from '../views/view-parts.tsx';
import { Costs, EfficiencyFigures } from './efficiency-figures.tsx';
import { PaceChart } from './pace-chart.tsx';
import { ShareTable } from './share-table.tsx';
import { describeGaps, describeSpan, isOutOfDate, THREADS_NOTE } from './time-wording.ts';
import { WaitingPlaces } from './waiting-places.tsx';
import './time-use.css';

interface TimeUseProps {
  run: RunPageView;
  time: TimeView | undefined;
  timeline: TimelineView | undefined;
}

/** The Time view: how much of the step's time is useful, who holds it back, and where the rest waits. */
export function TimeUse({ run, time, timeline }: TimeUseProps): ReactNode {
  if (!time) return <ViewPlaceholder />;
  const { figures } = time;
  const pace = <PaceChart advisories={timeline?.advisories ?? []} />;
  if (!figures)
    return (
      <>
        <Unmeasured time={time} />
        {pace}
      </>
    );
  const limit = time.pastMs === null ? '' : ' The whole step is summed only for the present.';
  return (
    <>
      <ViewBar
        about={`${describeSpan(time, figures)}, from ${formatCount(figures.samples)} samples a rank.${limit}`}
      >
        <SpanChoice time={time} figures={figures} />
      </ViewBar>
      {describeGaps(time, figures).map((text, index) => (
        <Notice key={index} hue="violet">
          {text}
        </Notice>
      ))}
      <div className="time-use" data-out-of-date={isOutOfDate(time, figures)}>
        <EfficiencyFigures figures={figures} />
        <Costs time={time} figures={figures} />
        {figures.hasThreads && <p className="faint">{THREADS_NOTE}</p>}
        {run.worldSize > 0 && <ShareTable run={run} time={time} figures={figures} />}
        {pace}
        <WaitingPlaces places={figures.places} />
      </div>
    </>
  );
}

function SpanChoice({ time: { spans }, figures }: { time: TimeView; figures: TimeFigures }): ReactNode {
  const choose = useChoose();
  return (
    <Segments<TimeSpan>
      label="Time covered"
      options={[
        { value: 'recent', label: 'Last seconds', isDisabled: !spans.includes('recent') },
        { value: 'whole', label: 'Whole step', isDisabled: !spans.includes('whole') },
      ]}
      chosen={figures.span}
      onChoose={(span) => choose({ span })}
    />
  );
}

function Unmeasured({ time: { pastMs, isLive } }: { time: TimeView }): ReactNode {
  if (pastMs !== null)
    return (
      <Empty title={`No time had been measured after ${formatDuration(pastMs)}`}>
        That says nothing about how well the step ran then.
      </Empty>
    );
  return isLive ? (
    <Empty title="No time has been measured yet">
      The first figures come a few seconds after <code>MPI_Init</code>. An agent from before time was sampled
      sends none.
    </Empty>
  ) : (
    <Empty title="Time was not measured">
      The step was too short, was not watched, or was recorded by a release that did not sample time. That
      says nothing about how well it ran.
    </Empty>
  );
}
