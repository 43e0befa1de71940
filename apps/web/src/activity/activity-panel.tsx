import type { ActivityPoint, RunView } from '@rankwatch/core';
import { lazy, type ReactNode } from 'react';
import { createLiveView } from '../hub/live-view.ts';
import { LazyChart } from '../ui/lazy-chart.tsx';
import { Loading } from '../ui/loading.tsx';
import { Panel } from '../ui/panel.tsx';
import './activity.css';

const ActivityCharts = lazy(async () => ({
  default: (await import('./activity-charts.tsx')).ActivityCharts,
}));

const useActivity = createLiveView<string, ActivityPoint[]>((api, id, observer) =>
  api.runs.followActivity.subscribe({ id }, observer),
);

export function ActivityPanel({ run }: { run: RunView }): ReactNode {
  const { view: points } = useActivity(run.id);
  return (
    <Panel title="Activity">
      <div className="panel-body activity">
        {!points && <Loading what="the activity" />}
        {points && points.length < 2 && (
          <p className="chart-empty">
            {run.status === 'running'
              ? 'The first points arrive in a moment.'
              : 'Too little was recorded to chart.'}
          </p>
        )}
        {points && points.length >= 2 && (
          <LazyChart>
            <ActivityCharts points={points} worldSize={run.worldSize} />
          </LazyChart>
        )}
      </div>
    </Panel>
  );
}
