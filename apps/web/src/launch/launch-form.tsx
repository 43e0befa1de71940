import { formatCommand, launchCommand, messageOf, type LaunchSpec } from '@rankwatch/core';
import type { ReactNode } from 'react';
import type { HubApi } from '../hub/hub-client.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';
import { useLaunch } from './use-launch.ts';
import './launch.css';

export interface PreparedLaunch {
  /** The same launch from a shell. */
  command: string[];
  send: (api: HubApi) => Promise<{ id: string }>;
}

interface LaunchFormProps {
  label: string;
  /** Null while there is nothing to read yet. Throws what is wrong with the fields. */
  read: () => PreparedLaunch | null;
  children: ReactNode;
}

function tryRead(read: LaunchFormProps['read']): { prepared?: PreparedLaunch | null; problem?: string } {
  try {
    return { prepared: read() };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

export function LaunchForm({ label, read, children }: LaunchFormProps): ReactNode {
  const { launch, isLaunching, problem: refusal } = useLaunch();
  const { prepared, problem } = tryRead(read);
  return (
    <form
      className="panel launch-form"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        if (prepared) launch(prepared.send);
      }}
    >
      {children}
      {prepared && <CopyableCommand command={formatCommand(prepared.command)} />}
      {(problem ?? refusal) && (
        <Notice hue={problem ? 'amber' : 'red'} role="alert">
          {problem ? `Cannot launch this: ${problem}.` : refusal}
        </Notice>
      )}
      <button type="submit" className="button solid" disabled={!prepared || isLaunching}>
        <Icon name="play" />
        {isLaunching ? 'Checking the hosts' : 'Launch'}
      </button>
    </form>
  );
}

export function prepareLaunch(spec: LaunchSpec): PreparedLaunch {
  return { command: launchCommand(spec), send: (api) => api.jobs.launch.mutate(spec) };
}
