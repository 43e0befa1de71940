import { mayStop, type RunPageView } from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useStepInput } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { isReporting } from '../steps/shown-step.ts';

/** Of one rank, or of them all. */
export function TakeStacks({
  run,
  rank,
  label,
}: {
  run: RunPageView;
  rank?: number;
  label: string;
}): ReactNode {
  const { trpc, principal } = useSignedIn();
  const input = useStepInput();
  const { mutate, error } = useMutation(trpc.stacks.take.mutationOptions());
  if (!isReporting(run) || run.pastMs !== null || !mayStop(principal, run.owner)) return null;
  const ranks = rank === undefined ? undefined : [rank];
  return (
    <span>
      {error && <span role="alert">{problemOf(error)} </span>}
      <button
        type="button"
        className="button"
        title="Stops each rank for a moment"
        onClick={() => mutate({ ...input, ranks })}
      >
        {label}
      </button>
    </span>
  );
}
