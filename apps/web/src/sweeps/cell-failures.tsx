import { capitalize, printable } from '@rankwatch/core';
import {
  describeFailures,
  stateOfCell,
  whyNarrowingStopped,
  type CellResult,
  type Narrowing,
} from '@rankwatch/core/sweeps';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { Badge } from '../ui/badge.tsx';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Fact } from '../ui/fact.tsx';
import { Panel } from '../ui/panel.tsx';
import { Prose } from '../verdict/prose.tsx';
import { cellLooks } from './sweep-look.ts';

const RunLink = ({ id, children }: { id: string | null | undefined; children: ReactNode }): ReactNode =>
  id && (
    <Link to="/runs/$id" params={{ id }} className="rank-link faint">
      {children}
    </Link>
  );

/** Results of 0.1.0 do not say which of a step's trials failed. */
function StepLinks({
  step: { runs, failingRun, passingRun },
}: {
  step: Narrowing['steps'][number];
}): ReactNode {
  if (!failingRun && !passingRun) return <RunLink id={runs.at(-1)}>Open its last trial</RunLink>;
  return (
    <>
      <RunLink id={failingRun}>Failing trial</RunLink>
      {failingRun && passingRun && ' · '}
      <RunLink id={passingRun}>Passing trial</RunLink>
    </>
  );
}

export function CellFailures({ cells }: { cells: CellResult[] }): ReactNode {
  const failing = cells.flatMap((cell) => {
    const trial = cell.trials.find(({ outcome }) => outcome !== 'passed');
    return trial ? { cell, trial, why: whyNarrowingStopped(cell) } : [];
  });
  if (failing.length === 0) return null;
  return (
    <Panel title="Hangs and failures">
      <ul className="sweep-rows">
        {failing.map(({ cell, trial, why }) => (
          <li key={cell.name}>
            <Badge look={cellLooks[stateOfCell(cell)]} />
            <div>
              <code>{printable(cell.name)}</code> <span className="faint">{describeFailures(cell)}</span>
              <p>
                <Prose text={trial.sentence} /> <RunLink id={trial.run}>Open the run</RunLink>
              </p>
              {!cell.narrowing && <p className="faint">{why}</p>}
              {cell.narrowing && (
                <div className="narrowing">
                  <dl className="facts">
                    {cell.narrowing.steps.map((step) => (
                      <Fact key={step.about} name={capitalize(step.about)}>
                        <Prose text={step.text} /> <StepLinks step={step} />
                      </Fact>
                    ))}
                  </dl>
                  {why && <p>{why}</p>}
                  <CopyableCommand command={cell.narrowing.command} />
                </div>
              )}
            </div>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
