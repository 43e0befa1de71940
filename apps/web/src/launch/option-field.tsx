import { createContext, use, type ReactNode } from 'react';
import { applies, type Draft } from './draft.ts';
import { Choice, Input } from './fields.tsx';
import { FIELDS, type OptionName } from './options.ts';

interface Editing {
  draft: Draft;
  /** The field that cannot be read. */
  invalid: OptionName | undefined;
  change: (name: OptionName, text: string) => void;
}

export const EditingContext = createContext<Editing | null>(null);

export function useEditing(): Editing {
  const editing = use(EditingContext);
  if (!editing) throw new Error('a field was rendered outside the launch form');
  return editing;
}

/** Nothing, where the option does not apply. `hint` is what an empty field means. */
export function OptionField({ name, hint = '' }: { name: OptionName; hint?: string }): ReactNode {
  const { draft, invalid, change } = useEditing();
  if (!applies(draft, name)) return null;
  const { label, choices, isSwitch } = FIELDS[name];
  const value = draft.texts[name] ?? '';
  const onChange = (text: string): void => change(name, text);
  if (isSwitch)
    return (
      <label className="checkbox">
        <input
          type="checkbox"
          checked={value === 'true'}
          onChange={({ target }) => onChange(String(target.checked))}
        />
        {label}
      </label>
    );
  if (!choices) return <Input {...{ label, value, hint, onChange }} isInvalid={invalid === name} />;
  const values = Object.keys(choices).filter((each) => each !== 'auto' || draft.texts.engine === 'mpi');
  return <Choice {...{ label, value, values, onChange }} nameOf={(each) => choices[each] ?? each} />;
}
