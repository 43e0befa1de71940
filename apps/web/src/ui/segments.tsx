import type { ReactNode } from 'react';
import './ui.css';

interface SegmentsProps<Value> {
  label: string;
  options: { value: Value; label: ReactNode; isDisabled?: boolean }[];
  chosen: Value;
  onChoose: (value: Value) => void;
}

/** One of a few, side by side. */
export function Segments<Value>({ label, options, chosen, onChoose }: SegmentsProps<Value>): ReactNode {
  return (
    <fieldset className="segments" aria-label={label}>
      {options.map((option, index) => (
        <button
          key={index}
          type="button"
          aria-pressed={option.value === chosen}
          disabled={option.isDisabled}
          onClick={() => onChoose(option.value)}
        >
          {option.label}
        </button>
      ))}
    </fieldset>
  );
}
