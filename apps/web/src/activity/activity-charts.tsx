import { formatCount, formatDuration, type ActivityPoint } from '@rankwatch/core';
import { memo, type ReactNode } from 'react';
import { Area, AreaChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { stateLooks } from '../ranks/state-look.ts';
import { AXIS, TOOLTIP } from '../ui/chart-style.ts';
import { timeTicks } from './time-ticks.ts';

/** Each series has a texture as well as a colour. */
const SERIES = [
  { key: 'running', texture: '' },
  { key: 'computing', texture: 'M3 3h.1' },
  { key: 'waiting', texture: 'M-1 1l2-2M0 6l6-6M5 7l2-2' },
] as const;

const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const CHART = {
  responsive: true,
  width: '100%',
  syncId: 'activity',
  margin: { top: 8, right: 4, bottom: 6, left: 0 },
} as const;
const AREA = { type: 'linear', isAnimationActive: false, activeDot: false, fillOpacity: 1 } as const;
const COUNT_TOOLTIP = {
  ...TOOLTIP,
  formatter: (value: unknown) => formatCount(Number(value)),
  labelFormatter: (ms: unknown) => `After ${formatDuration(Number(ms))}`,
};

interface ActivityChartsProps {
  points: ActivityPoint[];
  worldSize: number;
}

/** Memoised, because the run changes several times for each new point. */
export const ActivityCharts = memo(function ActivityCharts({
  points,
  worldSize,
}: ActivityChartsProps): ReactNode {
  const firstMs = points[0]?.elapsedMs ?? 0;
  const lastMs = points.at(-1)?.elapsedMs ?? 0;
  const time = { dataKey: 'elapsedMs', type: 'number' as const, domain: [firstMs, lastMs] };
  const peak = Math.max(1, ...points.map((point) => point.callsPerSecond));
  return (
    <>
      <figure>
        <figcaption>
          Ranks
          <Legend />
        </figcaption>
        <AreaChart {...CHART} data={points} height={92} aria-label="Ranks by state over time">
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis {...time} hide />
          <YAxis
            {...AXIS}
            width={44}
            domain={[0, worldSize]}
            ticks={[0, worldSize]}
            interval={0}
            tickFormatter={formatCount}
          />
          <Tooltip {...COUNT_TOOLTIP} />
          {SERIES.map(({ key }) => (
            <Area
              {...AREA}
              key={key}
              dataKey={key}
              name={stateLooks[key].label}
              stackId="ranks"
              stroke="none"
              fill={`url(#activity-${key})`}
            />
          ))}
        </AreaChart>
      </figure>
      <figure>
        <figcaption>
          Calls per second
          <span className="figures">latest {formatCount(points.at(-1)?.callsPerSecond ?? 0)}</span>
        </figcaption>
        <AreaChart {...CHART} data={points} height={92} aria-label="Calls per second over time">
          <CartesianGrid vertical={false} stroke="var(--line)" />
          <XAxis
            {...AXIS}
            {...time}
            height={18}
            ticks={timeTicks(firstMs, lastMs)}
            tickFormatter={formatDuration}
          />
          <YAxis
            {...AXIS}
            width={44}
            domain={[0, peak]}
            ticks={[0, peak]}
            interval={0}
            tickFormatter={(value: number) => compact.format(value)}
          />
          <Tooltip {...COUNT_TOOLTIP} />
          <Area
            {...AREA}
            dataKey="callsPerSecond"
            name="Calls per second"
            stroke="var(--ink-soft)"
            strokeWidth={1.5}
            fill="var(--grey-wash)"
          />
        </AreaChart>
      </figure>
    </>
  );
});

/** It also defines the patterns that the chart fills with. */
function Legend(): ReactNode {
  return (
    <ul className="activity-legend">
      {SERIES.map(({ key, texture }) => (
        <li key={key}>
          <svg width={12} height={12} data-hue={stateLooks[key].hue} aria-hidden="true">
            <pattern id={`activity-${key}`} width={6} height={6} patternUnits="userSpaceOnUse">
              <rect width={6} height={6} />
              <path d={texture} />
            </pattern>
            <rect width={12} height={12} rx={3} fill={`url(#activity-${key})`} />
          </svg>
          {stateLooks[key].label}
        </li>
      ))}
    </ul>
  );
}
