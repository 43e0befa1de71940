import { countOf, mayLaunch, printable } from '@rankwatch/core';
import { describeRegression, describeSweepRun } from '@rankwatch/core/sweeps';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loading } from '../ui/loading.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Problem } from '../ui/problem.tsx';
import { worstFirst } from './chosen-point.ts';
import { NextRun } from './next-run.tsx';
import { sweepRunLook } from './sweep-look.ts';
import './sweeps.css';

export function SweepListPage(): ReactNode {
  const { trpc, principal } = useSignedIn();
  const { view: sweeps, failure } = useLiveView(trpc.sweeps.followList.subscriptionOptions());
  usePageTitle('Sweeps');
  return (
    <div className="page overview">
      <header className="page-header">
        <h1>Sweeps</h1>
        {mayLaunch(principal) && (
          <Link to="/edit-sweep" className="button solid">
            New sweep
          </Link>
        )}
      </header>
      <Problem text={failure?.message} />
      {!sweeps && !failure && <Loading what="the sweeps" />}
      {sweeps?.length === 0 && (
        <Empty title="No sweeps yet">
          A sweep runs a benchmark or a command over a matrix, say every night, and narrows down what hangs.{' '}
          <code>rankwatch import</code> reads the results that you have already.
        </Empty>
      )}
      {sweeps && sweeps.length > 0 && (
        <ul className="panel sweep-rows" aria-label="Sweeps">
          {sweeps.map((sweep) => (
            <li key={sweep.name}>
              <Badge
                look={sweepRunLook(sweep.latest && { ...sweep.latest, regressions: sweep.regressions })}
              />
              <div>
                <Link to="/sweeps/$name" params={{ name: sweep.name }}>
                  {sweep.name}
                </Link>{' '}
                <code className="faint">{printable(sweep.subject ?? '')}</code>
                {sweep.latest && (
                  <p>
                    <Timestamp at={sweep.latest.startedAt} /> ·{' '}
                    {describeSweepRun({ ...sweep.latest, regressions: sweep.regressions })}
                  </p>
                )}
                {worstFirst(sweep.regressions)
                  .slice(0, 1)
                  .map((worst) => (
                    <p key={worst.cell}>{printable(`${worst.cell}: ${describeRegression(worst)}.`)}</p>
                  ))}
              </div>
              <span className="faint">
                {countOf(sweep.cellCount, 'cell')} · <NextRun sweep={sweep} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
