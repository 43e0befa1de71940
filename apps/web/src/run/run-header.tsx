import { countOf, isExample, isLive, mayStop, printable, type RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { AddNote } from '../actions/add-note.tsx';
import { CopyReport } from '../actions/copy-report.tsx';
import { CrossCheck } from '../actions/cross-check.tsx';
import { Downloads } from '../actions/downloads.tsx';
import { RunAgain } from '../actions/run-again.tsx';
import { StopRun } from '../actions/stop-run.tsx';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { RunDuration } from './run-duration.tsx';
import { describeOutcome } from './run-wording.ts';

/** Always of the present, wherever the time cursor is. */
export function RunHeader({ run }: { run: RunView }): ReactNode {
  const { principal } = useSignedIn();
  const isEnding = isLive(run) && run.endedBy !== null;
  const isReal = !isExample(run.id);
  const mayAct = isReal && mayStop(principal, run.owner);
  return (
    <header className="page-header run-header">
      <div className="run-title">
        <h1>{printable(run.name) || run.id}</h1>
        {!isReal && <Badge look={{ hue: 'grey', icon: 'clock', label: 'Recorded example' }} />}
        <p className="faint figures">
          <output aria-label="Outcome">{isEnding ? 'Stopping' : describeOutcome(run)}</output>
          {run.status !== 'lost' && (
            <>
              {' · '}
              <RunDuration run={run} />
            </>
          )}
          {run.worldSize > 0 &&
            ` · ${countOf(run.worldSize, 'rank')} on ${countOf(run.hosts.length, 'host')}`}
        </p>
      </div>
      <div className="run-actions">
        {isReal && <CrossCheck run={run} />}
        {mayAct && <AddNote id={run.id} />}
        <CopyReport id={run.id} />
        <Downloads run={run} />
        {isReal && (run.benchmark !== null || run.isJob) && !isLive(run) && <RunAgain id={run.id} />}
        {mayAct && isLive(run) && !isEnding && <StopRun run={run} />}
      </div>
    </header>
  );
}
