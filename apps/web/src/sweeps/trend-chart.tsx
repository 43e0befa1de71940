import { formatFigure } from '@rankwatch/core';
import type { Trend } from '@rankwatch/hub';
import type { ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import { unitLabel } from '../bench/unit-label.ts';
import { AXIS, TOOLTIP } from '../ui/chart-style.ts';

const NO_ANIMATION = { isAnimationActive: false, activeDot: false } as const;

export function TrendChart({ trend: { points, unit } }: { trend: Trend }): ReactNode {
  const data = points.map((point, index) => ({ ...point, index, spread: [point.low, point.high] }));
  const levelChanges = data.filter(
    ({ level, index }) => index > 0 && level !== null && level !== points[index - 1]?.level,
  );
  const timeOf = (index: unknown): string =>
    new Date(points[Number(index)]?.at ?? 0).toLocaleString('sv').slice(5, 16);
  return (
    <figure className="bench-curve">
      <figcaption>
        <span>{unitLabel(unit)} by run</span>
        <span>Line: median. Band: all repeats. Dashed: the level.</span>
      </figcaption>
      <ComposedChart
        responsive
        width="100%"
        height={240}
        data={data}
        margin={{ top: 20, right: 8, bottom: 0, left: 0 }}
        aria-label="The value in each run"
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="index"
          tickFormatter={timeOf}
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
        {levelChanges.map(({ index }) => (
          <ReferenceLine
            key={index}
            x={index}
            stroke="var(--ink)"
            label={{ value: 'change point', position: 'top', fill: 'var(--ink)', fontSize: 11 }}
          />
        ))}
      </ComposedChart>
    </figure>
  );
}
