import { useState, type ReactNode } from 'react';
import { applies, draftOf, usualLaunch } from './draft.ts';
import { OptionField, useEditing } from './option-field.tsx';
import { FIELDS, isOptionName, type OptionName } from './options.ts';

/** Those that a launch through Slurm has beside its main ones, and those of the `watch` around any job. */
const JOB_HINTS = {
  constraint: 'none',
  reservation: 'none',
  qos: 'the default',
  exclusive: '',
  ownCode: 'patterns, with commas',
  libraries: 'patterns, with commas',
  readsTables: '',
};

/** `hints` has the fields, in their order. It starts open if any of them is set, so that nothing is launched unseen. */
export function MoreOptions({ hints }: { hints: Partial<Record<OptionName, string>> }): ReactNode {
  const { draft } = useEditing();
  const all: typeof hints = { ...hints, ...JOB_HINTS };
  const names = Object.keys(all).filter(isOptionName);
  const [startsOpen] = useState(() => {
    const usual = draftOf(usualLaunch(draft.kind)).texts;
    const isSet = (name: OptionName): boolean =>
      FIELDS[name].isSwitch
        ? (draft.texts[name] === 'true') !== (usual[name] === 'true')
        : draft.texts[name] !== usual[name];
    return names.some((name) => applies(draft, name) && isSet(name));
  });
  return (
    <details open={startsOpen}>
      <summary>More options</summary>
      {[false, true].map((areSwitches) => (
        <div key={String(areSwitches)} className={areSwitches ? 'launch-switches' : 'launch-row'}>
          {names
            .filter((name) => Boolean(FIELDS[name].isSwitch) === areSwitches)
            .map((name) => (
              <OptionField key={name} name={name} hint={all[name] ?? ''} />
            ))}
        </div>
      ))}
    </details>
  );
}
