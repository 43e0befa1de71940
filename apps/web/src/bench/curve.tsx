import { formatBytes, formatFigure, formatSize, type BenchResult } from '@rankwatch/core';
import { memo, type ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { AXIS, TOOLTIP } from '../ui/chart-style.ts';
import { placeOfSize, sizeTicks, valueTicks } from './log-axis.ts';
import { unitLabel } from './unit-label.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 2 });
const NO_ANIMATION = { type: 'linear', isAnimationActive: false } as const;

/** The size axis is whole from the start, so the curve grows along it. */
export const Curve = memo(function Curve({ result }: { result: BenchResult }): ReactNode {
  const { rows, spec, unit } = result;
  // An empty message has no bandwidth, which a log axis cannot show.
  const points = rows
    .filter(({ value }) => value > 0)
    .map(({ sizeBytes, value, p50, p99 }) => ({ place: placeOfSize(sizeBytes), value, spread: [p50, p99] }));
  const ticks = valueTicks(points.flatMap(({ value, spread }) => spread.concat(value)));
  const withUnit = (value: unknown): string =>
    `${[value].flat().map(Number).map(formatFigure).join(' to ')} ${unitLabel(unit)}`;
  return (
    <figure className="bench-curve">
      <figcaption>
        <span>{unitLabel(unit)} by message size, on log axes</span>
        <span>Line: mean. Band: median to 99th percentile.</span>
      </figcaption>
      <ComposedChart
        responsive
        width="100%"
        height={280}
        data={points}
        margin={{ top: 8, right: 8, bottom: 0, left: 0 }}
        aria-label={`${result.benchmark} by message size`}
      >
        <CartesianGrid stroke="var(--line)" />
        <XAxis
          {...AXIS}
          dataKey="place"
          type="number"
          scale="log"
          domain={[placeOfSize(spec.sizes[0] ?? 1), placeOfSize(spec.sizes.at(-1) ?? 1)]}
          padding={{ left: 12, right: 12 }}
          ticks={sizeTicks(spec.sizes)}
          tickFormatter={(place: number) => formatSize(Math.floor(place))}
        />
        <YAxis
          {...AXIS}
          width={44}
          scale="log"
          domain={[ticks[0] ?? 1, ticks.at(-1) ?? 10]}
          ticks={ticks}
          tickFormatter={(value: number) => compact.format(value)}
        />
        <Tooltip
          {...TOOLTIP}
          formatter={withUnit}
          labelFormatter={(place: unknown) => formatBytes(Math.floor(Number(place)))}
        />
        <Area
          {...NO_ANIMATION}
          dataKey="spread"
          name="Median to p99"
          stroke="none"
          fill="var(--blue)"
          fillOpacity={0.14}
          activeDot={false}
        />
        <Line
          {...NO_ANIMATION}
          dataKey="value"
          name="Mean"
          stroke="var(--blue)"
          strokeWidth={2}
          dot={{ r: 2.5, fill: 'var(--blue)' }}
        />
      </ComposedChart>
    </figure>
  );
});
