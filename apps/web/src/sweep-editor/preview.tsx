import { countOf, printable } from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { failureOf, type HubApi } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { Panel } from '../ui/panel.tsx';
import { Problem } from '../ui/problem.tsx';

const TYPING_MS = 200;

type Answer = Awaited<ReturnType<HubApi['sweeps']['preview']['mutate']>>;

/** The hub reads the file, since its time zone and its limits are what count. `editing` is the sweep that was opened. */
export function Preview({ text, editing }: { text: string; editing: string | undefined }): ReactNode {
  const { trpc } = useSignedIn();
  const { mutate } = useMutation(trpc.sweeps.preview.mutationOptions());
  // The mutation forgets its answer as the next one starts, and the preview should not blink.
  const [answer, setAnswer] = useState<Answer | { problem: string }>();
  useEffect(() => {
    const ask = (): void =>
      mutate(
        { text },
        { onSettled: (data, error) => setAnswer(data ?? { problem: failureOf(error).message }) },
      );
    const timer = setTimeout(ask, TYPING_MS);
    return () => clearTimeout(timer);
  }, [mutate, text]);

  return (
    <Panel title="Preview">
      <div className="panel-body sweep-preview">
        {!answer ? (
          <Loading what="the preview" />
        ) : 'problem' in answer ? (
          <Problem text={printable(answer.problem)} />
        ) : (
          <Cells answer={answer} editing={editing} />
        )}
      </div>
    </Panel>
  );
}

function Cells({
  answer: { name, isNameTaken, cells, cellCount, repeats, nextTimes, timezone },
  editing,
}: {
  answer: Answer;
  editing: string | undefined;
}): ReactNode {
  const times = nextTimes.map((at) => new Date(at).toLocaleString('sv', { timeZone: timezone ?? undefined }));
  return (
    <>
      {name !== editing && isNameTaken && (
        <Notice hue="amber">
          There is a sweep {name} already.{' '}
          {editing === undefined ? 'Saving replaces it.' : 'Choose another name.'}
        </Notice>
      )}
      {name !== editing && !isNameTaken && editing !== undefined && (
        <p>
          Saving renames {editing} to {name}, with its history.
        </p>
      )}
      <p>
        {times.length > 0 ? `It next runs at ${times.join(', ')} (${timezone}).` : 'It runs only when asked.'}
      </p>
      <strong>
        {countOf(cellCount, 'cell')}, in {countOf(cellCount * repeats, 'trial')}
      </strong>
      <ul aria-label="Cells">
        {cells.map((cell) => (
          <li key={cell.name}>
            {printable(cell.name)} <code className="faint">{printable(cell.command)}</code>
          </li>
        ))}
        {cellCount > cells.length && <li className="faint">and {cellCount - cells.length} more</li>}
      </ul>
    </>
  );
}
