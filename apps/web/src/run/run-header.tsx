import { countOf, isExample, isLive, mayStop, printable, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { AddNote } from '../actions/add-note.tsx';
import { CopyReport } from '../actions/copy-report.tsx';
import { CrossCheck } from '../actions/cross-check.tsx';
import { Downloads } from '../actions/downloads.tsx';
import { RunAgain } from '../actions/run-again.tsx';
import { StopRun } from '../actions/stop-run.tsx';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';
import { useIsOutOfDate } from '../verdict/verdict-look.ts';
import { mayBeStopped } from './orders.ts';
import { RunDuration } from './run-duration.tsx';
import { describeOutcome, jobIdOf } from './run-wording.ts';

/** Always of the present, wherever the time cursor is. `shown` is the step on show, once the hub has sent it. */
export function RunHeader({ run, shown }: { run: RunPageView; shown: RunPageView | undefined }): ReactNode {
  const { principal } = useSignedIn();
  const isEnding = isLive(run) && run.endedBy !== null && !run.isRecording;
  const isOutOfDate = useIsOutOfDate(run);
  const jobId = jobIdOf(run);
  const isReal = !isExample(run.id);
  const mayAct = isReal && mayStop(principal, run.owner);
  return (
    <header className="page-header run-header">
      <div className="run-title">
        <h1>{printable(run.name) || run.id}</h1>
        {!isReal && <Badge look={{ hue: 'grey', icon: 'clock', label: 'Recorded example' }} />}
        <p className="faint figures">
          {jobId && `Job ${printable(jobId)} · `}
          <output aria-label="Outcome">{isEnding ? 'Stopping' : describeOutcome(run, isOutOfDate)}</output>
          {run.status !== 'lost' && (run.endedAt !== null || !run.isRecording) && (
            <>
              {' · '}
              <RunDuration run={run} />
            </>
          )}
          {run.stepCount > 0 &&
            ` · ${run.stepCount > 1 ? countOf(run.stepCount, 'step') : countOf(run.worldSize, 'rank')} on ${countOf(run.hosts.length, 'host')}`}
        </p>
      </div>
      <div className="run-actions">
        {isReal && shown && <CrossCheck run={shown} />}
        {mayAct && <AddNote id={run.id} />}
        <CopyReport run={run} />
        <Downloads run={run} />
        {isReal && (run.benchmark !== null || run.isJob) && !isLive(run) && <RunAgain id={run.id} />}
        {mayAct && mayBeStopped(run) && <StopRun run={run} />}
      </div>
    </header>
  );
}
