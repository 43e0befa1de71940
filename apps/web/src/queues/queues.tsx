import { formatCount, printable, type QueuePoint, type QueueSeries, type QueuesView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { useHistoryInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { SeriesChart, type Series } from '../time/series-chart.tsx';
import { useTimeCursor } from '../time/time-cursor.ts';
import { TimeAxis, TimeSurface } from '../time/time-surface.tsx';
import { Badge } from '../ui/badge.tsx';
import { formatCompact } from '../ui/format-compact.ts';
import { Unobserved } from '../views/unobserved.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import './queues.css';

type Field = Exclude<keyof QueuePoint, 'isNeglected'>;

interface Chart {
  title: string;
  lines: { field: Field; look: Series['look'] }[];
  format: (count: number) => string;
  isAlarming: (point: QueuePoint) => boolean;
  /** Every row has the same scale. Otherwise each has its own. */
  isCompared?: boolean;
}

const CHARTS: Chart[] = [
  {
    title: 'Completed of posted',
    lines: [
      { field: 'completed', look: 'area' },
      { field: 'posted', look: 'dashed' },
    ],
    format: (count) => (count < 1e6 ? formatCount(count) : formatCompact(count)),
    isAlarming: () => false,
  },
  { title: 'Depth', lines: [{ field: 'depth', look: 'area' }], format: formatCount, isAlarming: () => false },
  {
    title: 'Polls a second',
    lines: [{ field: 'pollsPerSecond', look: 'area' }],
    format: formatCompact,
    isCompared: true,
    isAlarming: ({ isNeglected }) => isNeglected,
  },
  {
    title: 'Errors',
    lines: [{ field: 'errors', look: 'area' }],
    format: formatCount,
    isAlarming: ({ errors }) => Boolean(errors),
  },
];

export function Queues(): ReactNode {
  const { trpc } = useSignedIn();
  const input = useHistoryInput();
  const { latest: view, failure } = useLiveView(trpc.views.queues.subscriptionOptions(input));
  if (!view) return <ViewPlaceholder failure={failure} />;
  if (view.series.length === 0)
    return (
      <Unobserved what="Completion queues" hasTables={view.hasTables}>
        libfabric, UCX, verbs and the transport core reveal theirs, and these ranks use none of them.
      </Unobserved>
    );
  return (
    <>
      <ViewBar about="Posted is dashed, and a gap is time with no reading. Select a rank to add it." />
      <div className="table-scroll" tabIndex={0}>
        <table className="table queues" aria-label="Queues over time">
          <thead>
            <tr>
              <th>Queue</th>
              {CHARTS.map(({ title }) => (
                <th key={title}>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {view.series.map((series, index) => (
              <QueueRow key={index} view={view} series={series} isSelected={series.rank === input.rank} />
            ))}
          </tbody>
          <tfoot aria-hidden="true">
            <tr>
              <td />
              {CHARTS.map(({ title }) => (
                <td key={title}>
                  <TimeAxis times={view.times} maxTicks={3} />
                </td>
              ))}
            </tr>
          </tfoot>
        </table>
      </div>
    </>
  );
}

function QueueRow({
  view,
  series,
  isSelected,
}: {
  view: QueuesView;
  series: QueueSeries;
  isSelected: boolean;
}): ReactNode {
  const { index } = useTimeCursor(view.times);
  const point = series.points[index];
  const wasEverPolled = series.points.some((each) => each?.pollsPerSecond);
  return (
    <tr data-selected={isSelected}>
      <th scope="row" data-culprit={series.isCulprit}>
        <RankLink rank={series.rank}>Rank {series.rank}</RankLink>
        <p className="faint">{printable(series.name)}</p>
        {point?.isNeglected && (
          <Badge
            look={{ hue: 'red', icon: 'alert', label: wasEverPolled ? 'No longer polled' : 'Never polled' }}
          />
        )}
        {Boolean(point?.errors) && <p className="queue-error">{printable(series.lastError)}</p>}
      </th>
      {CHARTS.map((chart) => {
        const isAlarming = !!point && chart.isAlarming(point);
        const valuesOf = ({ points }: QueueSeries, field: Field): (number | null)[] =>
          points.map((each) => each?.[field] ?? null);
        const all = (chart.isCompared ? view.series : [series]).flatMap((each) =>
          chart.lines.flatMap(({ field }) => valuesOf(each, field)),
        );
        const lines = chart.lines.map(({ field, look }): Series => ({
          values: valuesOf(series, field),
          look: isAlarming ? 'alarm' : look,
        }));
        return (
          <td key={chart.title} data-alarm={isAlarming}>
            <p className="queue-value">{describe(chart, series, point)}</p>
            {lines.some(({ values }) => values.some((value) => value !== null)) && (
              <TimeSurface times={view.times}>
                <SeriesChart
                  label={`${chart.title} over time`}
                  times={view.times}
                  peak={Math.max(...all.map((value) => value ?? 0))}
                  series={lines}
                />
              </TimeSurface>
            )}
          </td>
        );
      })}
    </tr>
  );
}

function describe(
  { lines, format }: Chart,
  { points }: QueueSeries,
  point: QueuePoint | null | undefined,
): ReactNode {
  const values = lines.map(({ field }) => point?.[field] ?? null);
  if (values.some((value) => value !== null))
    return (
      values.flatMap((value) => (value === null ? [] : format(value))).join(' of ') +
      (values[0] === null ? ' posted' : values[1] === null ? ' completed' : '')
    );
  const isHidden = lines.every(
    ({ field }) => field !== 'pollsPerSecond' && points.every((each) => (each?.[field] ?? null) === null),
  );
  return <span className="faint">{isHidden ? 'not observable' : 'no reading'}</span>;
}
