import type { ActivityPoint, RunView } from '@rankwatch/core';
import { CatchBoundary } from '@tanstack/react-router';
import { lazy, Suspense, type ReactNode } from 'react';
import { createLiveView } from '../hub/live-view.ts';
import { Loading } from '../ui/loading.tsx';
import { Panel } from '../ui/panel.tsx';
import './activity.css';

// The chart library is larger than the rest of the dashboard, and the verdict must not wait for it.
const ActivityCharts = lazy(async () => ({
  default: (await import('./activity-charts.tsx')).ActivityCharts,
}));

const useActivity = createLiveView<string, ActivityPoint[]>((api, id, observer) =>
  api.runs.followActivity.subscribe({ id }, observer),
);

export function ActivityPanel({ run }: { run: RunView }): ReactNode {
  const { view: points } = useActivity(run.id);
  const loading = <Loading what="the activity" />;
  return (
    <Panel title="Activity">
      <div className="panel-body activity">
        {!points && loading}
        {points && points.length < 2 && (
          <p className="activity-empty">
            {run.status === 'running'
              ? 'The first points arrive in a moment.'
              : 'Too little was recorded to chart.'}
          </p>
        )}
        {points && points.length >= 2 && (
          <CatchBoundary getResetKey={() => run.id} errorComponent={ChartFailure}>
            <Suspense fallback={loading}>
              <ActivityCharts points={points} worldSize={run.worldSize} />
            </Suspense>
          </CatchBoundary>
        )}
      </div>
    </Panel>
  );
}

function ChartFailure(): ReactNode {
  return <p className="activity-empty">The chart did not load. Reload the page to see it.</p>;
}
