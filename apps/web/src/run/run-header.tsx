import { isLive, printable, type RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { RunAgain } from '../launch/run-again.tsx';
import { Downloads } from './downloads.tsx';
import { RunDuration } from './run-duration.tsx';
import { describeOutcome } from './run-wording.ts';
import { StopRun } from './stop-run.tsx';

export function RunHeader({ run }: { run: RunView }): ReactNode {
  const isEnding = isLive(run) && run.endedBy !== null;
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
        {(run.benchmark !== null || run.isJob) && !isLive(run) && <RunAgain id={run.id} />}
        {isLive(run) && !isEnding && <StopRun run={run} />}
      </div>
    </header>
  );
}
