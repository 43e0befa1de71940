import { limits } from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useKeys } from '../keys/use-key.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';
import './actions.css';

/** The draft outlives the dialog, so that Escape or a refusal costs nobody their words. */
export function AddNote({ id }: { id: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [text, setText] = useState('');
  const { trpc } = useSignedIn();
  const { mutate, isPending, error } = useMutation(
    trpc.runs.note.mutationOptions({
      onSuccess() {
        setText('');
        setOpen(false);
      },
    }),
  );
  useKeys({ n: () => setOpen(true) });

  const submit = (
    <button
      type="button"
      className="button solid"
      disabled={isPending || text.trim() === ''}
      onClick={() => mutate({ id, text })}
    >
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
          <Problem text={problemOf(error)} />
        </Dialog>
      )}
    </>
  );
}
