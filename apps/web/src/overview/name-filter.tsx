import { limits } from '@rankwatch/core';
import { useId, useState, type ReactNode } from 'react';

interface NameFilterProps {
  label: string;
  value: string | undefined;
  options: string[];
  /** Once it has been, the field stays, though a filter may leave nothing more to choose. */
  isUseful: boolean;
  onChoose: (value: string | undefined) => void;
}

/** A name matches whole, so what is typed takes effect once it is a known name, or on Enter, or on leaving the field. */
export function NameFilter({ label, value, options, isUseful, onChoose }: NameFilterProps): ReactNode {
  const listId = useId();
  const [draft, setDraft] = useState<string>();
  const [isShown, setShown] = useState(false);
  if (!isShown && (isUseful || value !== undefined)) setShown(true);
  if (!isShown) return null;

  function choose(text = value ?? ''): void {
    if (text.trim() !== (value ?? '')) onChoose(text.trim() || undefined);
  }

  return (
    <label className="name-filter">
      {label}
      <input
        className="field"
        list={listId}
        placeholder="Any"
        maxLength={limits.nameLength}
        value={draft ?? value ?? ''}
        onChange={({ target }) => {
          setDraft(target.value);
          if (target.value === '' || options.includes(target.value)) choose(target.value);
        }}
        onKeyDown={({ key }) => key === 'Enter' && choose(draft)}
        onBlur={() => {
          choose(draft);
          setDraft(undefined);
        }}
      />
      <datalist id={listId}>
        {options.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </datalist>
    </label>
  );
}
