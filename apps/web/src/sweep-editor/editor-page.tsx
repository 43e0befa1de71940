import { limits } from '@rankwatch/core';
import { useNavigate, useSearch } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { useAction } from '../actions/use-action.ts';
import { usePageTitle } from '../app/page-title.ts';
import { failureOf } from '../hub/hub-client.ts';
import { useAnswer } from '../hub/use-answer.ts';
import { Loading } from '../ui/loading.tsx';
import { Panel } from '../ui/panel.tsx';
import { Problem } from '../ui/problem.tsx';
import { FIRST_DRAFT, readDraft } from './draft.ts';
import { Preview } from './preview.tsx';
import { SweepForm } from './sweep-form.tsx';
import '../launch/launch.css';
import './editor.css';

export function EditorPage(): ReactNode {
  const { name } = useSearch({ from: '/edit-sweep' });
  const first = useAnswer(async (api) =>
    name === undefined
      ? FIRST_DRAFT
      : ((await api.sweeps.file.query({ name }).catch(failureOf)) ?? {
          message: 'It holds only imported results.',
        }),
  );
  usePageTitle(name === undefined ? 'New sweep' : 'Edit a sweep');
  if (first === undefined) return <Loading what="the sweep" />;
  return typeof first === 'string' ? (
    <Editor first={first} editing={name} />
  ) : (
    <Problem text={`Cannot edit this sweep. ${first.message}`} />
  );
}

function Editor({ first, editing }: { first: string; editing: string | undefined }): ReactNode {
  // `revision` counts the changes that did not come from the form.
  const [{ text, revision }, setDraft] = useState({ text: first, revision: 0 });
  const navigate = useNavigate();
  const { perform, isBusy, problem } = useAction();
  const fields = readDraft(text);
  const replace = (next: string): void => setDraft({ text: next, revision: revision + 1 });
  const save = (): void =>
    perform(
      async (api) =>
        await navigate({
          to: '/sweeps/$name',
          params: { name: (await api.sweeps.add.mutate({ text })).name },
        }),
    );

  return (
    <div className="page overview">
      <header className="page-header">
        <h1>{editing === undefined ? 'New sweep' : `Edit ${editing}`}</h1>
        <div className="run-actions">
          <Problem text={problem} />
          <button type="button" className="button solid" disabled={isBusy} onClick={save}>
            Save sweep
          </button>
        </div>
      </header>
      <div className="sweep-editor">
        <div className="panel launch-form">
          {fields ? (
            <SweepForm
              key={revision}
              text={text}
              fields={fields}
              onChange={(next) => setDraft({ text: next, revision })}
            />
          ) : (
            <p className="faint">The form is back once the file can be read.</p>
          )}
        </div>
        <Preview text={text} editing={editing} />
        <Panel
          title="As a file"
          aside={
            <input
              type="file"
              aria-label="Open a YAML or JSON file"
              accept=".yaml,.yml,.json"
              onChange={({ target }) =>
                void target.files?.[0]
                  ?.slice(0, limits.sweepFileLength + 1)
                  .text()
                  .then(replace)
              }
            />
          }
        >
          <div className="panel-body">
            <textarea
              className="field"
              aria-label="Sweep file"
              spellCheck={false}
              value={text}
              onChange={({ target }) => replace(target.value)}
            />
          </div>
        </Panel>
      </div>
    </div>
  );
}
