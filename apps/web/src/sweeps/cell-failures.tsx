import { capitalize, printable } from '@rankwatch/core';
import { describeFailures, stateOfCell, type CellResult } from '@rankwatch/core/sweeps';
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

export function CellFailures({ cells }: { cells: CellResult[] }): ReactNode {
  const failing = cells.flatMap((cell) => {
    const trial = cell.trials.find(({ outcome }) => outcome !== 'passed');
    return trial ? { cell, trial } : [];
  });
  if (failing.length === 0) return null;
  return (
    <Panel title="Hangs and failures">
      <ul className="sweep-rows">
        {failing.map(({ cell, trial }) => (
          <li key={cell.name}>
            <Badge look={cellLooks[stateOfCell(cell)]} />
            <div>
              <code>{printable(cell.name)}</code> <span className="faint">{describeFailures(cell)}</span>
              <p>
                <Prose text={trial.sentence} /> <RunLink id={trial.run}>Open the run</RunLink>
              </p>
              {cell.narrowing && (
                <div className="narrowing">
                  <dl className="facts">
                    {cell.narrowing.steps.map(({ about, text, runs }) => (
                      <Fact key={about} name={capitalize(about)}>
                        <Prose text={text} /> <RunLink id={runs.at(-1)}>Open its last trial</RunLink>
                      </Fact>
                    ))}
                  </dl>
                  {cell.narrowing.isOutOfBudget && (
                    <p>The budget for narrowing ran out, so a smaller case may fail too.</p>
                  )}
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
