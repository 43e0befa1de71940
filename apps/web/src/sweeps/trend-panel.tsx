import { countOf, formatBytes, printable } from '@rankwatch/core';
import type { SweepView } from '@rankwatch/hub';
import { useSearch } from '@tanstack/react-router';
import { lazy, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { LazyChart } from '../ui/lazy-chart.tsx';
import { Loading } from '../ui/loading.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';

const TrendChart = lazy(async () => ({ default: (await import('./trend-chart.tsx')).TrendChart }));
const CHANGES_SHOWN = 5;

/** Of the chosen point, or else of the first regression, or else of the first point. */
export function TrendPanel({ sweep: { name, regressions, cells } }: { sweep: SweepView }): ReactNode {
  const { cell, table, size, run } = useSearch({ from: '/sweeps/$name' });
  const firsts = cells.flatMap((each) =>
    each.series.map((series) => ({
      cell: each.name,
      table: series.table,
      sizeBytes: series.rows[0]?.sizeBytes ?? 0,
    })),
  );
  const chosen =
    cell !== undefined && table !== undefined && size !== undefined
      ? { cell, table, sizeBytes: size }
      : (regressions[0] ?? firsts[0]);
  return (
    chosen && (
      <Trend name={name} run={run} cell={chosen.cell} table={chosen.table} sizeBytes={chosen.sizeBytes} />
    )
  );
}

function Trend(choice: {
  name: string;
  run: string | undefined;
  cell: string;
  table: string;
  sizeBytes: number;
}): ReactNode {
  const { trpc } = useSignedIn();
  const { view: trend } = useLiveView(trpc.sweeps.followTrend.subscriptionOptions(choice));
  const changed = trend?.points.filter(({ changes }) => changes.length > 0).slice(-CHANGES_SHOWN) ?? [];
  return (
    <Panel
      title="Trend"
      aside={
        <code className="faint">
          {printable(`${choice.cell} · ${choice.table} · ${formatBytes(choice.sizeBytes)}`)}
        </code>
      }
    >
      <div id="trend" className="panel-body trend">
        {trend === undefined && <Loading what="the trend" />}
        {trend === null && <p className="faint">The latest run did not measure this.</p>}
        {trend && (
          <LazyChart>
            <TrendChart trend={trend} />
          </LazyChart>
        )}
        {trend?.hasEnoughHistory === false && (
          <p className="faint">Too little history to judge a small change: that takes 9 runs.</p>
        )}
        {trend && trend.unlikeRuns > 0 && (
          <p className="faint">Left out: {countOf(trend.unlikeRuns, 'run')} on other hardware.</p>
        )}
        {changed.map(({ run, at, changes }) => (
          <p key={run}>
            <Timestamp at={at} />: {printable(changes.join('; '))}
          </p>
        ))}
      </div>
    </Panel>
  );
}
