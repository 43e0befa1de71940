import type { ReactNode } from 'react';
import { applies, type Draft, type SwitchField, type TextField } from './draft.ts';

export interface Editing {
  draft: Draft;
  change: (changes: Partial<Draft>) => void;
}

interface InputProps {
  label: string;
  value: string;
  /** What an empty field means. */
  hint: string;
  onChange: (value: string) => void;
}

export function Input({ label, value, hint, onChange }: InputProps): ReactNode {
  return (
    <label className="launch-field">
      {label}
      <input
        className="field"
        value={value}
        placeholder={hint}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => onChange(target.value)}
      />
    </label>
  );
}

export function Text({
  draft,
  change,
  field,
  label,
  hint,
}: Editing & { field: TextField; label: string; hint: string }): ReactNode {
  if (!applies(draft, field)) return null;
  return (
    <Input label={label} value={draft[field]} hint={hint} onChange={(value) => change({ [field]: value })} />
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
    <label className="checkbox">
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
