import { printable, type RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { RunAgain } from '../bench/run-again.tsx';
import { Downloads } from './downloads.tsx';
import { RunDuration } from './run-duration.tsx';
import { describeOutcome } from './run-wording.ts';
import { StopRun } from './stop-run.tsx';

export function RunHeader({ run }: { run: RunView }): ReactNode {
  const isEnding = run.status === 'running' && run.endedBy !== null;
  return (
    <header className="page-header">
      <div className="run-title">
        <h1>{printable(run.name) || run.id}</h1>
        <p className="faint figures">
          <output aria-label="Outcome">{isEnding ? 'Stopping' : describeOutcome(run)}</output>
          {run.status !== 'lost' && (
            <>
              {' · '}
              <RunDuration run={run} />
            </>
          )}
        </p>
      </div>
      <div className="run-actions">
        <Downloads run={run} />
        {run.benchmark && run.status !== 'running' && <RunAgain id={run.id} />}
        {run.status === 'running' && !isEnding && <StopRun run={run} />}
      </div>
    </header>
  );
}
