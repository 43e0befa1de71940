import { formatCommand, mayStop, printable, type RunView } from '@rankwatch/core';
import { useRef, useState, type ReactNode } from 'react';
import { failureOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';

export function StopRun({ run }: { run: RunView }): ReactNode {
  const { api, principal } = useSignedIn();
  const dialog = useRef<HTMLDialogElement>(null);
  const [isAsking, setAsking] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);
  if (!mayStop(principal, run.owner)) return null;

  async function stop(): Promise<void> {
    setAsking(true);
    try {
      await api.runs.stop.mutate({ id: run.id });
      dialog.current?.close();
    } catch (error) {
      setProblem(failureOf(error).message);
    }
    setAsking(false);
  }

  return (
    <>
      <button type="button" className="button danger" onClick={() => dialog.current?.showModal()}>
        <Icon name="square" />
        Stop run
      </button>
      <dialog
        ref={dialog}
        className="panel stop-dialog"
        aria-label="Stop this run?"
        onClose={() => setProblem(null)}
      >
        <h2>Stop this run?</h2>
        <code>{printable(formatCommand(run.command))}</code>
        <p>
          {run.status === 'pending'
            ? 'This takes the job out of Slurm’s queue.'
            : run.benchmark
              ? 'This ends every rank of the benchmark. The rows that it has measured are kept.'
              : `This ends every rank of ${printable(run.owner)}’s job, and work that it has not saved is lost. The findings and the recording are kept.`}
        </p>
        {problem && (
          <Notice hue="red" role="alert">
            {problem}
          </Notice>
        )}
        <footer>
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button
            type="button"
            className="button solid"
            data-hue="red"
            disabled={isAsking}
            onClick={() => void stop()}
          >
            Stop run
          </button>
        </footer>
      </dialog>
    </>
  );
}
