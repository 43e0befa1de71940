import { mayStop, type RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useAction } from '../actions/use-action.ts';
import { useSignedIn } from '../session/session-store.ts';

/** Of one rank, or of them all. */
export function TakeStacks({ run, rank, label }: { run: RunView; rank?: number; label: string }): ReactNode {
  const { principal } = useSignedIn();
  const { perform, problem } = useAction();
  if (run.status !== 'running' || run.pastMs !== null || !mayStop(principal, run.owner)) return null;
  const ranks = rank === undefined ? undefined : [rank];
  return (
    <span>
      {problem && <span role="alert">{problem} </span>}
      <button
        type="button"
        className="button"
        title="Stops each rank for a moment"
        onClick={() => perform((api) => api.stacks.take.mutate({ id: run.id, ranks }))}
      >
        {label}
      </button>
    </span>
  );
}
