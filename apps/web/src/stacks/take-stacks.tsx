import { mayStop, type RunView } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { failureOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';

/** Of one rank, or of them all. */
export function TakeStacks({ run, rank, label }: { run: RunView; rank?: number; label: string }): ReactNode {
  const { api, principal } = useSignedIn();
  const [problem, setProblem] = useState<string | null>(null);
  if (run.status !== 'running' || !mayStop(principal, run.owner)) return null;

  function take(): void {
    setProblem(null);
    api.stacks.take
      .mutate({ id: run.id, ranks: rank === undefined ? undefined : [rank] })
      .catch((error: unknown) => setProblem(failureOf(error).message));
  }

  return (
    <span>
      {problem && <span role="alert">{problem} </span>}
      <button type="button" className="button" title="Stops each rank for a moment" onClick={take}>
        {label}
      </button>
    </span>
  );
}
