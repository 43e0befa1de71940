import { formatHostlist, parseHostlist, printable, type FleetHost } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { Choice, Input } from './fields.tsx';
import type { Place } from './place.ts';

/** More are quicker named than ticked. */
const TICKED_HOSTS = 48;

interface PlaceFieldsProps {
  /** The connected hosts that could run it. */
  agents: FleetHost[];
  hosts: string[];
  place: Place;
  hasTasks: boolean;
  onHosts: (hosts: string[]) => void;
  onPlace: (place: Place) => void;
}

export function PlaceFields({
  agents,
  hosts,
  place,
  hasTasks,
  onHosts,
  onPlace,
}: PlaceFieldsProps): ReactNode {
  const input = (field: Exclude<keyof Place, 'isSlurm'>, label: string, usual: string): ReactNode => (
    <Input
      label={label}
      usual={usual}
      value={place[field]}
      onChange={(value) => onPlace({ ...place, [field]: value })}
    />
  );
  return (
    <>
      {(place.isSlurm || agents.some(({ hasSlurm }) => hasSlurm)) && (
        <div className="launch-row">
          <Choice
            label="Where"
            value={place.isSlurm ? 'Through Slurm' : 'On agents'}
            values={['On agents', 'Through Slurm']}
            onChange={(choice) => onPlace({ ...place, isSlurm: choice === 'Through Slurm' })}
          />
          {place.isSlurm && (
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
      {!place.isSlurm && <Hosts all={agents.map(({ name }) => name)} chosen={hosts} onChange={onHosts} />}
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
    return <Input label="Hosts" usual={formatHostlist(all.slice(0, 4))} value={typed} onChange={type} />;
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
