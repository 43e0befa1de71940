import { formatFigure, formatTime } from '@rankwatch/core';
import type { Trend } from '@rankwatch/hub';
import type { ReactNode } from 'react';
import {
  Area,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceArea,
  ReferenceDot,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import { unitLabel } from '../bench/unit-label.ts';
import { AXIS, TOOLTIP } from '../ui/chart-style.ts';
import { marksOf } from './trend-marks.ts';

const NO_ANIMATION = { isAnimationActive: false, activeDot: false } as const;
const DAY_MS = 86_400_000;

/** `run` is the one on show. */
export function TrendChart({ trend, run }: { trend: Trend; run: string }): ReactNode {
  const { points, unit, regression } = trend;
  const data = points.map((point, index) => ({ ...point, index, spread: [point.low, point.high] }));
  const shown = data.find((point) => point.run === run);
  const slowFrom = regression && data.find(({ at }) => at >= regression.since.at)?.index;
  const hasRepeats = points.some(({ low, high }) => low < high);
  const timeOf = (index: unknown): string => formatTime(points[Number(index)]?.at ?? 0);
  const spansDays = (points.at(-1)?.at ?? 0) - (points[0]?.at ?? 0) > 5 * DAY_MS;
  return (
    <figure className="bench-curve">
      <figcaption>
        <span>
          {unitLabel(unit)} by run; {unit === 'us' ? 'lower' : 'higher'} is better
        </span>
        <span>{hasRepeats && 'Band: all repeats. '}Dashed: the level. Ring: the run on show.</span>
      </figcaption>
      <ComposedChart
        responsive
        width="100%"
        height={240}
        data={data}
        margin={{ top: 32, right: 8, bottom: 0, left: 0 }}
        aria-label="The value in each run"
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="index"
          tickFormatter={(index) => timeOf(index).slice(5, spansDays ? 10 : 16)}
          minTickGap={48}
          padding={{ left: 16, right: 16 }}
        />
        <YAxis {...AXIS} width={56} tickFormatter={formatFigure} />
        <Tooltip
          {...TOOLTIP}
          labelFormatter={timeOf}
          formatter={(value: unknown) =>
            `${[value].flat().map(Number).map(formatFigure).join(' to ')} ${unitLabel(unit)}`
          }
        />
        {typeof slowFrom === 'number' && (
          <ReferenceArea x1={slowFrom} x2={data.length - 1} fill="var(--red)" fillOpacity={0.08} />
        )}
        <Area
          {...NO_ANIMATION}
          dataKey="spread"
          name="Repeats"
          stroke="none"
          fill="var(--blue)"
          fillOpacity={0.14}
        />
        <Line
          {...NO_ANIMATION}
          dataKey="level"
          name="Level"
          type="stepAfter"
          stroke="var(--ink-soft)"
          strokeDasharray="5 4"
          dot={false}
        />
        <Line
          {...NO_ANIMATION}
          dataKey="value"
          name="Median"
          stroke="var(--blue)"
          strokeWidth={2}
          dot={{ r: 2.5, fill: 'var(--blue)' }}
        />
        {shown && <ReferenceDot x={shown.index} y={shown.value} r={6} fill="none" stroke="var(--ink)" />}
        {marksOf(trend).map(({ index, label, isRegression }, place) => {
          const color = isRegression ? 'var(--red)' : 'var(--ink-soft)';
          // Neighbours' labels take turns on two lines, and each lies towards the middle.
          const [offset, textAnchor] = [
            5 + 13 * (place % 2),
            index < data.length / 2 ? 'start' : 'end',
          ] as const;
          return (
            <ReferenceLine
              key={index}
              x={index}
              stroke={color}
              label={{ value: label, position: 'top', offset, textAnchor, fill: color, fontSize: 11 }}
            />
          );
        })}
      </ComposedChart>
    </figure>
  );
}
