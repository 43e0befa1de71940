import { CatchBoundary } from '@tanstack/react-router';
import { Suspense, type ReactNode } from 'react';
import { Loading } from './loading.tsx';
import './ui.css';

/** Holds a chart that is imported late: the chart library is larger than the rest, and a verdict must not wait for it. */
export function LazyChart({ children }: { children: ReactNode }): ReactNode {
  return (
    <CatchBoundary getResetKey={() => 'chart'} errorComponent={ChartFailure}>
      <Suspense fallback={<Loading what="the chart" />}>{children}</Suspense>
    </CatchBoundary>
  );
}

function ChartFailure(): ReactNode {
  return <p className="chart-empty">The chart did not load. Reload the page to see it.</p>;
}
