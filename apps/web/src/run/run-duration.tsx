import { formatDuration, type RunListing } from '@rankwatch/core';
import { useEffect, useState, type ReactNode } from 'react';
import { useConnection } from '../hub/connection.ts';

export function RunDuration({ run }: { run: RunListing }): ReactNode {
  if (run.endedAt !== null) return formatDuration(Math.max(0, run.endedAt - run.startedAt));
  return run.status === 'lost' || run.isRecording ? 'unknown' : <TimeSince start={run.startedAt} />;
}

/** It stops with the connection: the run may have ended since. */
function TimeSince({ start }: { start: number }): ReactNode {
  const { lostAt } = useConnection();
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor(((lostAt ?? now) - start) / 1000);
  return formatDuration(Math.max(1, seconds) * 1000);
}
