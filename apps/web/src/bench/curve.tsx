import { comparisonOf, formatBytes, formatFigure, formatSize, type BenchResult } from '@rankwatch/core';
import { memo, type ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import { AXIS, TOOLTIP } from '../ui/chart-style.ts';
import { placeOfSize, sizeTicks, valueTicks } from './log-axis.ts';
import { unitLabel } from './unit-label.ts';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 2 });
const NO_ANIMATION = { type: 'linear', isAnimationActive: false } as const;

/** The size axis is whole from the start, so the curve grows along it. A comparison has MPI's curve too. */
export const Curve = memo(function Curve({ result }: { result: BenchResult }): ReactNode {
  const { rows, spec, unit, onMpi } = result;
  const comparison = comparisonOf(result);
  // An empty message has no bandwidth, which a log axis cannot show.
  const [own, ofMpi] = [rows, onMpi?.rows ?? []].map(
    (all) => new Map(all.filter(({ value }) => value > 0).map((row) => [row.sizeBytes, row])),
  );
  const points = spec.sizes.flatMap((size) => {
    const [row, mpi] = [own?.get(size), ofMpi?.get(size)?.value];
    const spread = row && !onMpi ? [row.p50, row.p99] : undefined;
    return row || mpi ? { place: placeOfSize(size), value: row?.value, spread, mpi } : [];
  });
  const ticks = valueTicks(points.flatMap(({ value = 0, spread = [], mpi = 0 }) => [...spread, value, mpi]));
  const failures = [
    { text: 'MPI fails', size: comparison?.mpi.failedSizes[0], position: 'insideTopRight' },
    { text: 'Core fails', size: comparison?.core?.failedSizes[0], position: 'insideBottomRight' },
  ] as const;
  const withUnit = (value: unknown): string =>
    `${[value].flat().map(Number).map(formatFigure).join(' to ')} ${unitLabel(unit)}`;
  return (
    <figure className="bench-curve">
      <figcaption>
        <span>{unitLabel(unit)} by message size, on log axes</span>
        {onMpi ? (
          <span className="bench-legend">
            <span data-engine="mpi">MPI</span>
            <span data-engine="core">Transport core</span>
          </span>
        ) : (
          <span>Line: mean. Band: median to 99th percentile.</span>
        )}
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
          name={onMpi ? 'Transport core' : 'Mean'}
          stroke="var(--blue)"
          strokeWidth={2}
          dot={{ r: 2.5, fill: 'var(--blue)' }}
        />
        {onMpi && (
          <Line
            {...NO_ANIMATION}
            connectNulls
            dataKey="mpi"
            name="MPI"
            stroke="var(--violet)"
            strokeWidth={2}
            strokeDasharray="6 4"
            dot={{ r: 3, fill: 'var(--violet)', strokeDasharray: 'none' }}
          />
        )}
        {failures.map(
          ({ text, size, position }) =>
            size !== undefined && (
              <ReferenceLine
                key={text}
                x={placeOfSize(size)}
                stroke="var(--red)"
                label={{ value: text, position, fill: 'var(--red)', fontSize: 11 }}
              />
            ),
        )}
      </ComposedChart>
    </figure>
  );
});
