import { useMutation } from '@tanstack/react-query';
import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Problem } from '../ui/problem.tsx';

/** `editing` is the sweep that was opened, which takes the file's name. A new sweep asks before it takes another's place. */
export function SaveButton({ text, editing }: { text: string; editing: string | undefined }): ReactNode {
  const { api } = useSignedIn();
  const navigate = useNavigate();
  const [taken, setTaken] = useState<string>();
  const { mutate, isPending, error, variables } = useMutation({
    async mutationFn(save: { text: string; replaces: string | undefined }): Promise<void> {
      setTaken(undefined);
      if (save.replaces === undefined) {
        const { name, isNameTaken } = await api.sweeps.preview.mutate({ text: save.text });
        if (isNameTaken) return setTaken(name);
      }
      const { name } = await api.sweeps.add.mutate(save);
      return navigate({ to: '/sweeps/$name', params: { name }, ignoreBlocker: true });
    },
  });
  return (
    <div className="run-actions">
      {variables?.text === text && <Problem text={problemOf(error)} />}
      <button
        type="button"
        className="button solid"
        disabled={isPending}
        onClick={() => mutate({ text, replaces: editing })}
      >
        Save sweep
      </button>
      {taken !== undefined && (
        <Dialog
          title={`Replace ${taken}?`}
          onClose={() => setTaken(undefined)}
          actions={
            <button type="button" className="button danger" onClick={() => mutate({ text, replaces: taken })}>
              Replace
            </button>
          }
        >
          <p>
            There is a sweep of that name already. This file would take the place of its file and schedule,
            and go on with its history. To keep both, choose another name.
          </p>
        </Dialog>
      )}
    </div>
  );
}
