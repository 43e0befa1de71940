import { printable } from '@rankwatch/core';
import { describeRegression, describeSweepRun } from '@rankwatch/core/sweeps';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { Timestamp } from '../ui/timestamp.tsx';
import { Panel } from '../ui/panel.tsx';
import { worstFirst } from './chosen-point.ts';
import { cellLooks, SLOWER } from './sweep-look.ts';
import './sweeps.css';

/** For the overview: each sweep with a regression that stands, or whose last run had a cell fail. */
export function SweepProblems(): ReactNode {
  const { trpc } = useSignedIn();
  const { view } = useLiveView(trpc.sweeps.followList.subscriptionOptions());
  const troubled =
    view?.filter(({ regressions, latest }) => regressions.length > 0 || latest?.failingCells) ?? [];
  if (troubled.length === 0) return null;
  return (
    <Panel title="Sweep regressions">
      <ul className="sweep-rows">
        {troubled.map(({ name, regressions, latest }) => {
          const [worst] = latest?.failingCells ? [] : worstFirst(regressions);
          return (
            <li key={name}>
              <Badge look={worst ? SLOWER : cellLooks.failed} />
              <div>
                <Link to="/sweeps/$name" params={{ name }}>
                  {name}
                </Link>{' '}
                {worst && <code className="faint">{printable(worst.cell)}</code>}
                <p>
                  {worst ? `${printable(describeRegression(worst))}.` : latest && describeSweepRun(latest)}
                  {worst && regressions.length > 1 && ` And ${regressions.length - 1} more.`}
                </p>
              </div>
              <span className="faint">
                {worst && 'since '}
                <Timestamp at={worst?.since.at ?? latest?.startedAt ?? 0} />
              </span>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
