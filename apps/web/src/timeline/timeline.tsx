import {
  countOf,
  formatCount,
  formatDuration,
  printable,
  severityOf,
  rankStates,
  stateAt,
  type TimelineEntry,
  type TimelineView,
} from '@rankwatch/core';
import { useCallback, useMemo, useRef, type ReactNode } from 'react';
import { nameGroup } from '../ranks/name-group.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { StateLabel } from '../ranks/state-label.tsx';
import { AdvisoryRowLabels, AdvisoryRows } from '../time/advisory-spans.tsx';
import { drawStateBars, type StateBar } from '../time/draw-state-bars.ts';
import { FindingSpans } from '../time/finding-spans.tsx';
import { SeriesChart } from '../time/series-chart.tsx';
import { percent, placeOf, useTimeCursor } from '../time/time-cursor.ts';
import { TimeAxis, TimeSurface } from '../time/time-surface.tsx';
import { Canvas, type DrawContext } from '../ui/canvas.tsx';
import { useElementWidth } from '../ui/element-width.ts';
import { Empty } from '../ui/empty.tsx';
import { Icon } from '../ui/icon.tsx';
import { formatCompact } from '../ui/format-compact.ts';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import './timeline.css';

/** As in timeline.css. */
const LANE_HEIGHT = 24;

export function Timeline({ timeline }: { timeline: TimelineView | undefined }): ReactNode {
  if (!timeline) return <ViewPlaceholder />;
  if (timeline.steps.length === 0)
    return (
      <Empty title="There is no history">
        The step ended before its first sample, its history was dropped to make room, or its recording is cut
        off.
      </Empty>
    );
  return <Rows timeline={timeline} />;
}

function Rows({ timeline }: { timeline: TimelineView }): ReactNode {
  const { steps: snapshots, lanes } = timeline;
  const times = useMemo(() => snapshots.map(({ atMs }) => atMs), [snapshots]);
  const { index } = useTimeCursor(times);
  const frame = useRef<HTMLDivElement>(null);
  const width = useElementWidth(frame);
  const draw = useCallback(
    (drawing: DrawContext) => drawStateBars(drawing, barsOf(timeline, times, drawing.width)),
    [timeline, times],
  );
  const rates = snapshots.map(({ callsPerSecond }) => callsPerSecond);
  const peak = Math.max(0, ...rates.map((rate) => rate ?? 0));
  const snapshot = snapshots[index];

  return (
    <>
      <ViewBar
        about={`Drag to see an earlier moment.${lanes.some(({ count }) => count > 1) ? ' A row shows the worst state among its ranks.' : ''}`}
      />
      <div className="timeline">
        <div className="timeline-labels figures">
          <span>Findings</span>
          <AdvisoryRowLabels spans={timeline.advisories} />
          <span>Connections</span>
          <span className="timeline-rate">
            Calls a second <span className="faint">up to {formatCompact(peak)}</span>
          </span>
          {lanes.map((lane) => (
            <RankLink
              key={lane.firstRank}
              rank={lane.firstRank}
              className={`timeline-lane ${lane.isCulprit ? 'culprit' : lane.isNamed ? 'named' : ''}`}
            >
              {(lane.isCulprit || lane.isNamed) && <Icon name={lane.isCulprit ? 'target' : 'info'} />}
              <span title={nameGroup(lane)}>{lane.count === 1 ? nameGroup(lane) : lane.ranks}</span>
            </RankLink>
          ))}
        </div>
        <div ref={frame}>
          <TimeSurface times={times}>
            <div className="timeline-row">
              <FindingSpans timeline={timeline} times={times} />
            </div>
            <AdvisoryRows spans={timeline.advisories} times={times} />
            <div className="timeline-row">
              {snapshots
                .filter(({ eventCount }) => eventCount > 0)
                .map((each) => (
                  <span
                    key={each.atMs}
                    className="timeline-event"
                    data-failure={each.hasFailure}
                    title={describeEvents(each)}
                    style={{ left: percent(placeOf(times, each.atMs)) }}
                  >
                    {each.hasFailure && <Icon name="cross" />}
                  </span>
                ))}
            </div>
            <div className="timeline-rate">
              <SeriesChart
                label="Calls per second over time"
                times={times}
                peak={peak}
                series={[{ values: rates, look: 'area' }]}
              />
            </div>
            <Canvas
              width={width}
              height={lanes.length * LANE_HEIGHT}
              draw={draw}
              role="img"
              aria-label="Rank states over time"
            />
          </TimeSurface>
          <TimeAxis times={times} maxTicks={Math.max(2, width / 90)} />
        </div>
      </div>
      {snapshot && <Readout snapshot={snapshot} />}
    </>
  );
}

function barsOf({ steps: snapshots, lanes }: TimelineView, times: number[], width: number): StateBar[] {
  return lanes.flatMap((_, lane) => {
    const starts = snapshots.filter(
      (snapshot, index) => snapshot.lanes[lane] !== snapshots[index - 1]?.lanes[lane],
    );
    return starts.map(({ atMs, lanes: states }, index) => ({
      state: stateAt(states, lane),
      x: placeOf(times, atMs) * width,
      width: (placeOf(times, starts[index + 1]?.atMs) - placeOf(times, atMs)) * width,
      y: lane * LANE_HEIGHT + 2,
      height: LANE_HEIGHT - 4,
    }));
  });
}

function describeEvents({ events, eventCount }: TimelineEntry): string {
  const described = events.map(
    ({ rank, peer, layer, event }) =>
      `rank ${rank} ${layer === 'core' ? '' : `${layer} `}${event}${peer === null ? '' : ` (rank ${peer})`}`,
  );
  return printable(
    `${countOf(eventCount, 'connection event')} first seen: ${described.join('; ')}${eventCount > described.length ? '; …' : ''}`,
  );
}

/** The snapshot under the cursor in words, which is also the legend. */
function Readout({ snapshot }: { snapshot: TimelineEntry }): ReactNode {
  const states = rankStates
    .filter((state) => snapshot.counts[state])
    .toSorted((a, b) => severityOf(b) - severityOf(a));
  return (
    <ul className="legend figures" aria-label="At the cursor">
      <li>
        <strong>After {formatDuration(snapshot.atMs)}</strong>
      </li>
      {states.map((state) => (
        <li key={state}>
          <StateLabel state={state} /> <strong>{formatCount(snapshot.counts[state] ?? 0)}</strong>
        </li>
      ))}
      {snapshot.callsPerSecond !== null && <li>{formatCompact(snapshot.callsPerSecond)} calls a second</li>}
      {snapshot.eventCount > 0 && <li>{describeEvents(snapshot)}</li>}
    </ul>
  );
}
