import { formatCommand, printable, type RunPageView } from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';

export function StopRun({ run }: { run: RunPageView }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <button type="button" className="button danger" onClick={() => setAsking(true)}>
        <Icon name="square" />
        Stop run
      </button>
      {isAsking && <StopDialog run={run} onClose={() => setAsking(false)} />}
    </>
  );
}

function StopDialog({ run, onClose }: { run: RunPageView; onClose: () => void }): ReactNode {
  const { trpc } = useSignedIn();
  const { mutate, isPending, error } = useMutation(trpc.runs.stop.mutationOptions({ onSuccess: onClose }));
  const stop = (
    <button
      type="button"
      className="button solid"
      data-hue="red"
      disabled={isPending}
      onClick={() => mutate({ id: run.id })}
    >
      Stop run
    </button>
  );
  return (
    <Dialog title="Stop this run?" onClose={onClose} actions={stop}>
      <code>{printable(formatCommand(run.command))}</code>
      <p>{consequenceOf(run)}</p>
      <Problem text={problemOf(error)} />
    </Dialog>
  );
}

function consequenceOf({ status, benchmark, owner }: RunPageView): string {
  if (status === 'lost')
    return 'Its agent is out of contact. The hub keeps this order, and sends it when the agent is back.';
  if (status === 'pending') return 'This takes the job out of Slurm’s queue.';
  return benchmark
    ? 'This ends every rank of the benchmark. The rows that it has measured are kept.'
    : `This ends every rank of ${printable(owner)}’s job, and work that it has not saved is lost. The findings and the recording are kept.`;
}
