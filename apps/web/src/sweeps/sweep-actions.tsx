import { mayLaunch } from '@rankwatch/core';
import { isUnderWay, resultFormats } from '@rankwatch/core/sweeps';
import type { SweepView } from '@rankwatch/hub';
import { useMutation } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { DownloadMenu } from '../actions/downloads.tsx';
import type { RunFile } from '../actions/run-files.ts';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';

const FORMAT_NAMES = { json: 'JSON', csv: 'CSV', junit: 'JUnit' };

function filesOf({ subject, run }: SweepView): RunFile[] {
  const results = (['json', 'csv', 'junit'] as const).map((format): RunFile => ({
    name: FORMAT_NAMES[format],
    about: 'The results of the run on show',
    ending: `-${run?.id}${resultFormats[format].extension}`,
    fetch: async (api, name) =>
      resultFormats[format].write(await api.sweeps.result.query({ name, run: run?.id })),
  }));
  const file: RunFile = {
    name: 'Sweep file',
    about: 'For rankwatch sweep add',
    ending: '.yaml',
    fetch: async (api, name) => (await api.sweeps.file.query({ name })) ?? '',
  };
  return [...(run ? results : []), ...(subject === null ? [] : [file])];
}

export function SweepActions({ sweep }: { sweep: SweepView }): ReactNode {
  const { name, subject, schedule, isAdded, isPaused, latest } = sweep;
  const { api, principal } = useSignedIn();
  const navigate = useNavigate();
  // One mutation for all the buttons, so that only the last refusal shows.
  const { mutate, isPending, error } = useMutation({ mutationFn: (act: () => Promise<unknown>) => act() });
  const [isRemoving, setRemoving] = useState(false);
  const isRunning = latest !== null && isUnderWay(latest);
  const button = (label: ReactNode, act: () => Promise<unknown>, className = 'button'): ReactNode => (
    <button type="button" className={className} disabled={isPending} onClick={() => mutate(act)}>
      {label}
    </button>
  );
  const showLatest = (): Promise<void> => navigate({ to: '/sweeps/$name', params: { name } });

  return (
    <div className="run-actions">
      {!isRemoving && <Problem text={problemOf(error)} />}
      <DownloadMenu id={name} files={filesOf(sweep)} />
      {mayLaunch(principal) && (
        <>
          {!isRunning && (
            <button type="button" className="button danger" onClick={() => setRemoving(true)}>
              Remove
            </button>
          )}
          {subject !== null && (
            <Link to="/edit-sweep" search={{ name }} className="button">
              Edit
            </Link>
          )}
          {(isPaused || (schedule && isAdded)) &&
            button(isPaused ? 'Resume' : 'Pause', () =>
              api.sweeps.pause.mutate({ name, isPaused: !isPaused }),
            )}
          {isRunning &&
            button(
              <>
                <Icon name="square" />
                Cancel run
              </>,
              () => api.sweeps.cancel.mutate({ name }),
              'button danger',
            )}
          {!isRunning &&
            subject !== null &&
            button(
              <>
                <Icon name="play" />
                Run now
              </>,
              () => api.sweeps.start.mutate({ name }).then(showLatest),
              'button solid',
            )}
        </>
      )}
      {isRemoving && (
        <Dialog
          title={`Remove ${name}?`}
          onClose={() => setRemoving(false)}
          actions={button(
            'Remove',
            () => api.sweeps.remove.mutate({ name }).then(() => navigate({ to: '/sweeps' })),
            'button danger',
          )}
        >
          <p>Its history goes with it, and cannot be brought back. To keep that, pause it instead.</p>
          <Problem text={problemOf(error)} />
        </Dialog>
      )}
    </div>
  );
}
