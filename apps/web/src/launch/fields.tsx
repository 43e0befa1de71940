import { printable } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { applies, type Draft, type SwitchField, type TextField } from './draft.ts';

export interface Editing {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
}

export function Text({
  draft,
  change,
  field,
  label,
  usual,
}: Editing & { field: TextField; label: string; usual: string }): ReactNode {
  if (!applies(draft, field)) return null;
  return (
    <label className="launch-field">
      {label}
      <input
        className="field"
        value={draft[field]}
        placeholder={usual}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => change({ [field]: target.value })}
      />
    </label>
  );
}

export function Switch({
  draft,
  change,
  field,
  label,
}: Editing & { field: SwitchField; label: string }): ReactNode {
  if (!applies(draft, field)) return null;
  return (
    <label className="launch-switch">
      <input
        type="checkbox"
        checked={draft[field]}
        onChange={({ target }) => change({ [field]: target.checked })}
      />
      {label}
    </label>
  );
}

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  values: readonly Value[];
  nameOf?: (value: Value) => string;
  onChange: (value: Value) => void;
}

export function Choice<Value extends string>({
  label,
  value,
  values,
  nameOf = String,
  onChange,
}: ChoiceProps<Value>): ReactNode {
  return (
    <label className="launch-field">
      {label}
      <select
        className="field"
        value={value}
        onChange={({ target }) => onChange(values[target.selectedIndex] ?? value)}
      >
        {values.map((each) => (
          <option key={each} value={each}>
            {nameOf(each)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Ranks go to the hosts in the order in which they were ticked. */
export function Hosts({ draft, change, hosts }: Editing & { hosts: string[] }): ReactNode {
  const all = [...new Set([...hosts, ...draft.hosts])];
  if (all.length < 2) return null;
  return (
    <fieldset className="launch-hosts">
      <legend>Hosts (with none ticked, the hub’s own)</legend>
      {all.map((host) => (
        <label key={host} className="launch-switch">
          <input
            type="checkbox"
            checked={draft.hosts.includes(host)}
            onChange={({ target }) =>
              change({
                hosts: target.checked ? [...draft.hosts, host] : draft.hosts.filter((each) => each !== host),
              })
            }
          />
          {printable(host)}
        </label>
      ))}
    </fieldset>
  );
}
