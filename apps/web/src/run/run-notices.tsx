import { describeOrder, printable, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Notice } from '../ui/notice.tsx';
import { lastStopOf } from './orders.ts';

/** What to know before reading the page of a run that has not ended: that it is not current, or that a stop is outstanding. */
export function RunNotices({ run }: { run: RunPageView }): ReactNode {
  if (run.endedAt !== null) return null;
  if (run.isRecording) {
    return (
      <Notice hue="grey">
        This is a recording of a run that had not ended. It shows the run as it was then, and does not change.
      </Notice>
    );
  }
  const stop = lastStopOf(run);
  return (
    <>
      {run.status === 'lost' && (
        <Notice hue="violet">
          Contact with this run is lost. This page shows what was last known, and the job may have moved on or
          ended since.
        </Notice>
      )}
      {stop && stop.state !== 'done' && (
        <Notice hue={stop.state === 'failed' ? 'red' : 'amber'} role="alert">
          Stop: {printable(describeOrder(stop))}.
          {stop.state === 'unknown' && ' The hub sends it again when an agent connects.'}
        </Notice>
      )}
    </>
  );
}
