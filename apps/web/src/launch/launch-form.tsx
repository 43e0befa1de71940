import { formatCommand, jobCommand, messageOf, type JobSpec } from '@rankwatch/core';
import type { ReactNode } from 'react';
import type { HubApi } from '../hub/hub-client.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';
import { useLaunch } from './use-launch.ts';
import './launch.css';

export interface Launchable {
  /** The same launch from a shell. */
  command: string[];
  send: (api: HubApi) => Promise<{ id: string }>;
}

interface LaunchFormProps {
  label: string;
  /** Null while there is nothing to read yet. Throws what is wrong with the fields. */
  read: () => Launchable | null;
  children: ReactNode;
}

function attempt(read: LaunchFormProps['read']): { launchable?: Launchable | null; problem?: string } {
  try {
    return { launchable: read() };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

export function LaunchForm({ label, read, children }: LaunchFormProps): ReactNode {
  const { launch, isLaunching, problem: refusal } = useLaunch();
  const { launchable, problem } = attempt(read);
  return (
    <form
      className="panel launch-form"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        if (launchable) launch(launchable.send);
      }}
    >
      {children}
      {launchable && <CopyableCommand command={formatCommand(launchable.command)} />}
      {(problem ?? refusal) && (
        <Notice hue={problem ? 'amber' : 'red'} role="alert">
          {problem ? `Cannot launch this: ${problem}.` : refusal}
        </Notice>
      )}
      <button type="submit" className="button solid" disabled={!launchable || isLaunching}>
        <Icon name="play" />
        {isLaunching ? 'Checking the hosts' : 'Launch'}
      </button>
    </form>
  );
}

export function launchableJob(job: JobSpec): Launchable {
  return { command: jobCommand(job), send: (api) => api.jobs.launch.mutate(job) };
}
