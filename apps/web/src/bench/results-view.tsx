import { describeRoute, formatCount, printable, type BenchResult } from '@rankwatch/core';
import { lazy, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { importLate } from '../hub/import-late.ts';
import { useMoment } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { LazyChart } from '../ui/lazy-chart.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import { Comparison, ComparisonTable } from './comparison.tsx';
import { HostProblems } from './host-problems.tsx';
import { PairMatrices } from './pair-matrix.tsx';
import { RowTable } from './row-table.tsx';
import './bench.css';

const Curve = lazy(async () => ({ default: (await importLate(() => import('./curve.tsx'))).Curve }));

export function ResultsView(): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: result, failure } = useLiveView(trpc.bench.follow.subscriptionOptions(useMoment()));
  if (!result) return <ViewPlaceholder failure={failure} />;
  return (
    <>
      <ViewBar about={<Summary result={result} />} />
      <HostProblems result={result} />
      <Comparison result={result} />
      <Results result={result} />
    </>
  );
}

function Summary({ result }: { result: BenchResult }): ReactNode {
  const { done, total } = result.progress;
  const route = describeRoute(result);
  return (
    <div className="bench-summary faint figures">
      Over
      <output aria-label="Transport">
        {route === undefined ? 'a transport that is not known' : printable(route)}
      </output>
      {done < total && (
        <>
          <progress value={done} max={total} aria-label="Progress" />
          {formatCount(done)} of {formatCount(total)}
        </>
      )}
    </div>
  );
}

function Results({ result }: { result: BenchResult }): ReactNode {
  if (result.benchmark === 'pairs') return <PairMatrices result={result} />;
  if (result.rows.length === 0 && !result.onMpi) {
    return (
      <p className="chart-empty bench-empty">
        {result.outcome === null ? 'The first row is being measured.' : 'Nothing was measured.'}
      </p>
    );
  }
  return (
    <>
      {result.spec.sizes.length > 1 && (
        <LazyChart>
          <Curve result={result} />
        </LazyChart>
      )}
      {result.onMpi ? <ComparisonTable result={result} /> : <RowTable result={result} />}
    </>
  );
}
