import { limits } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { useKeys } from '../keys/use-key.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';
import { useAction } from './use-action.ts';
import './actions.css';

/** The draft outlives the dialog, so that Escape or a refusal costs nobody their words. */
export function AddNote({ id }: { id: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [text, setText] = useState('');
  const { perform, isBusy, problem } = useAction();
  useKeys({ n: () => setOpen(true) });

  const add = (): void =>
    perform(async (api) => {
      await api.runs.note.mutate({ id, text });
      setText('');
      setOpen(false);
    });
  const submit = (
    <button type="button" className="button solid" disabled={isBusy || text.trim() === ''} onClick={add}>
      Add note
    </button>
  );
  return (
    <>
      <button type="button" className="button" onClick={() => setOpen(true)}>
        <Icon name="note" />
        Add note
      </button>
      {isOpen && (
        <Dialog title="A note for the next operator" onClose={() => setOpen(false)} actions={submit}>
          <textarea
            className="field note-field"
            aria-label="Note"
            placeholder="What you tried, and what is left to do"
            maxLength={limits.textLength}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <p className="small">
            Whoever sees this run or its recording can read it. It cannot be changed afterwards.
          </p>
          <Problem text={problem} />
        </Dialog>
      )}
    </>
  );
}
