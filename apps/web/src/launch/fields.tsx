import { useState, type ChangeEvent, type ReactNode } from 'react';

interface InputProps {
  label: string;
  value: string;
  /** What an empty field means. */
  hint: string;
  isInvalid?: boolean;
  onChange: (value: string) => void;
}

export function Input({ label, value, hint, isInvalid, onChange }: InputProps): ReactNode {
  // A field of one line would drop the line breaks of a script.
  const [hasLines] = useState(value.includes('\n'));
  const Control = hasLines ? 'textarea' : 'input';
  return (
    <label className="launch-field">
      {label}
      <Control
        className="field"
        value={value}
        placeholder={hint}
        spellCheck={false}
        autoComplete="off"
        aria-invalid={isInvalid}
        onChange={({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(target.value)}
      />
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
