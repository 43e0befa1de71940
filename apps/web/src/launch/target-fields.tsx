import { formatHostlist, parseHostlist, printable, type FleetHost } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { Choice, Input } from './fields.tsx';
import type { LaunchTarget } from './launch-target.ts';

/** More are quicker named than ticked. */
const TICKED_HOSTS = 48;

interface TargetFieldsProps {
  /** The connected hosts that could run it. */
  agents: FleetHost[];
  hosts: string[];
  target: LaunchTarget;
  hasTasks: boolean;
  onHosts: (hosts: string[]) => void;
  onTarget: (target: LaunchTarget) => void;
}

export function TargetFields({
  agents,
  hosts,
  target,
  hasTasks,
  onHosts,
  onTarget,
}: TargetFieldsProps): ReactNode {
  const input = (field: Exclude<keyof LaunchTarget, 'isSlurm'>, label: string, hint: string): ReactNode => (
    <Input
      label={label}
      hint={hint}
      value={target[field]}
      onChange={(value) => onTarget({ ...target, [field]: value })}
    />
  );
  return (
    <>
      {(target.isSlurm || agents.some(({ hasSlurm }) => hasSlurm)) && (
        <div className="launch-row">
          <Choice
            label="Where"
            value={target.isSlurm ? 'Through Slurm' : 'On agents'}
            values={['On agents', 'Through Slurm']}
            onChange={(choice) => onTarget({ ...target, isSlurm: choice === 'Through Slurm' })}
          />
          {target.isSlurm && (
            <>
              {input('partition', 'Partition', 'the default')}
              {input('account', 'Account', 'the default')}
              {input('time', 'Time limit', 'such as 30m')}
              {input('nodes', 'Nodes', hasTasks ? '1' : '2')}
              {hasTasks && input('tasks', 'Tasks', 'one a node')}
            </>
          )}
        </div>
      )}
      {!target.isSlurm && <Hosts all={agents.map(({ name }) => name)} chosen={hosts} onChange={onHosts} />}
    </>
  );
}

/** Ranks go to the hosts in the order in which they were chosen. */
function Hosts({
  all,
  chosen,
  onChange,
}: {
  all: string[];
  chosen: string[];
  onChange: (hosts: string[]) => void;
}): ReactNode {
  const [typed, setTyped] = useState(() => formatHostlist(chosen));
  const shown = [...new Set([...all, ...chosen])];
  if (shown.length < 2) return null;
  if (all.length > TICKED_HOSTS) {
    const type = (text: string): void => {
      setTyped(text);
      try {
        onChange(text.trim() === '' ? [] : parseHostlist(text));
      } catch {
        // No host has this name, so the form refuses it, and does not launch on the last list that could be read.
        onChange([text]);
      }
    };
    return <Input label="Hosts" hint={formatHostlist(all.slice(0, 4))} value={typed} onChange={type} />;
  }
  return (
    <fieldset className="launch-hosts">
      <legend>Hosts (with none ticked, the hub chooses one)</legend>
      {shown.map((host) => (
        <label key={host} className="checkbox">
          <input
            type="checkbox"
            checked={chosen.includes(host)}
            onChange={({ target }) =>
              onChange(target.checked ? [...chosen, host] : chosen.filter((each) => each !== host))
            }
          />
          {printable(host)}
        </label>
      ))}
    </fieldset>
  );
}
