import {
  countStates,
  formatCount,
  formatDuration,
  isInsideMpi,
  severityOf,
  WAIT_LEVELS,
  type RunPageView,
  type TimeView,
} from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import type { Blame } from '../ranks/blame.ts';
import { StateLabel } from '../ranks/state-label.tsx';
import type { MapColor } from '../run/selection.ts';
import { describeSpan, isOutOfDate } from '../time-use/time-wording.ts';
import { Icon } from '../ui/icon.tsx';
import { opacityOfShare } from './draw-map.ts';
import { hidesShare } from './map-cells.ts';

interface MapLegendProps {
  run: RunPageView;
  blame: Blame;
  color: MapColor;
  time: TimeView | undefined;
}

export function MapLegend({
  run: { foldedStates, longestWaitMs },
  blame,
  color,
  time,
}: MapLegendProps): ReactNode {
  const [culpritCount, showsWaits] = [blame.culprits.size, color === 'waited'];
  const counts = useMemo(
    () => [...countStates(foldedStates)].toSorted(([a], [b]) => severityOf(b) - severityOf(a)),
    [foldedStates],
  );
  return (
    <ul className="legend rank-legend figures" aria-label="Legend">
      {culpritCount > 0 && (
        <li>
          <span className="state-label">
            <span className="state-tile culprit" />
            Culprit
          </span>{' '}
          <strong>{formatCount(culpritCount)}</strong>
        </li>
      )}
      {blame.named.size > 0 && (
        <li>
          <span className="state-label">
            <span className="state-tile named" />
            Named by an advisory
          </span>{' '}
          <strong>{formatCount(blame.named.size)}</strong>
        </li>
      )}
      {color === 'useful' && time && <UsefulScale time={time} />}
      {showsWaits && (longestWaitMs > 0 ? <WaitScale longestMs={longestWaitMs} /> : <li>No rank waits.</li>)}
      {counts
        .filter(([state]) => (color === 'useful' ? hidesShare(state) : !showsWaits || !isInsideMpi(state)))
        .map(([state, count]) => (
          <li key={state}>
            <StateLabel state={state} /> <strong>{formatCount(count)}</strong>
          </li>
        ))}
    </ul>
  );
}

function UsefulScale({ time }: { time: TimeView }): ReactNode {
  const { figures, size } = time;
  if (!figures?.hasEnoughSamples)
    return <Unmeasured label={figures ? 'Too few samples' : 'Not measured'} count={size} />;
  const isOld = isOutOfDate(time, figures);
  return (
    <>
      <li>
        Useful 0%
        {[0, 0.25, 0.5, 0.75, 1].map((share) => (
          <span key={share} className="state-tile wait-tile" data-hue="grey">
            <span
              data-hue={isOld ? 'grey' : 'blue'}
              style={{ height: `${100 * share}%`, opacity: opacityOfShare(share) }}
            />
          </span>
        ))}
        100%
      </li>
      <li>
        {describeSpan(time, figures)}
        {isOld && <strong>Out of date</strong>}
      </li>
      {figures.measuredRanks < size && (
        <Unmeasured label="Not measured" count={size - figures.measuredRanks} />
      )}
    </>
  );
}

function Unmeasured({ label, count }: { label: string; count: number }): ReactNode {
  return (
    <li>
      <span className="state-label">
        <span className="state-tile" data-hue="violet">
          <Icon name="hatch" />
        </span>
        {label}
      </span>{' '}
      <strong>{formatCount(count)}</strong>
    </li>
  );
}

function WaitScale({ longestMs }: { longestMs: number }): ReactNode {
  const shares = Array.from({ length: WAIT_LEVELS }, (_, index) => (index + 1) / WAIT_LEVELS);
  return (
    <li>
      Waited 0 s
      {shares.map((share) => (
        <span key={share} className="state-tile wait-tile" data-hue="amber">
          <span style={{ height: `${100 * share}%`, opacity: 0.6 * share }} />
        </span>
      ))}
      to <strong>{formatDuration(longestMs)}</strong>
    </li>
  );
}
