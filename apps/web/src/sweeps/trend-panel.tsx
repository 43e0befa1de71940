import { formatBytes, printable } from '@rankwatch/core';
import { isUnderWay, type SweepRun } from '@rankwatch/core/sweeps';
import { useSearch } from '@tanstack/react-router';
import { lazy, useEffect, useRef, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { importLate } from '../hub/import-late.ts';
import { useSignedIn } from '../session/session-store.ts';
import { LazyChart } from '../ui/lazy-chart.tsx';
import { Loading } from '../ui/loading.tsx';
import { Panel } from '../ui/panel.tsx';
import { Problem } from '../ui/problem.tsx';
import type { Point } from './chosen-point.ts';
import { TrendFacts } from './trend-facts.tsx';

const TrendChart = lazy(async () => ({
  default: (await importLate(() => import('./trend-chart.tsx'))).TrendChart,
}));

/** `run` is the one on show. A point that the address names is scrolled to. */
export function TrendPanel({
  run,
  point: { cell, table, size },
}: {
  run: SweepRun;
  point: Point;
}): ReactNode {
  const { trpc } = useSignedIn();
  const search = useSearch({ from: '/sweeps/$name' });
  const { view: trend, failure } = useLiveView(
    trpc.sweeps.followTrend.subscriptionOptions({
      name: run.sweep,
      run: search.run,
      cell,
      table,
      sizeBytes: size,
    }),
  );
  const body = useRef<HTMLDivElement>(null);
  const named = search.cell === undefined ? undefined : JSON.stringify([cell, table, size]);
  useEffect(() => {
    if (named) body.current?.scrollIntoView({ block: 'nearest' });
  }, [named]);

  return (
    <Panel
      title="Trend"
      aside={<code className="faint">{printable(`${cell} · ${table} · ${formatBytes(size)}`)}</code>}
    >
      <div id="trend" ref={body} className="panel-body trend">
        <Problem text={failure?.message} />
        {trend === undefined && !failure && <Loading what="the trend" />}
        {trend === null && <p className="faint">No run that is kept has measured this.</p>}
        {trend && (
          <>
            <LazyChart>
              <TrendChart trend={trend} run={run.id} />
            </LazyChart>
            <TrendFacts
              trend={trend}
              isMissing={!isUnderWay(run) && !trend.points.some((each) => each.run === run.id)}
            />
          </>
        )}
      </div>
    </Panel>
  );
}
