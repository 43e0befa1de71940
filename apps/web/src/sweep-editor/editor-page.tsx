import { decodeText, limits } from '@rankwatch/core';
import { skipToken, useQuery } from '@tanstack/react-query';
import { Link, useSearch } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { asSentence, problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { Panel } from '../ui/panel.tsx';
import { FIRST_DRAFT, readDraft } from './draft.ts';
import { LeaveGuard } from './leave-guard.tsx';
import { Preview } from './preview.tsx';
import { SaveButton } from './save-button.tsx';
import { SweepForm } from './sweep-form.tsx';
import '../launch/launch.css';
import './editor.css';

export function EditorPage(): ReactNode {
  const { name } = useSearch({ from: '/edit-sweep' });
  const { trpc } = useSignedIn();
  // Not kept, or the next edit would start from the file as it was before this one.
  const { data: file, error } = useQuery(
    trpc.sweeps.file.queryOptions(name === undefined ? skipToken : { name }, { gcTime: 0 }),
  );
  const first = name === undefined ? FIRST_DRAFT : file;
  usePageTitle(name === undefined ? 'New sweep' : 'Edit a sweep');
  if (typeof first === 'string') return <Editor first={first} editing={name} />;
  if (first === undefined && !error) return <Loading what="the sweep" />;
  return (
    <PageMessage icon="question" title="Cannot edit this sweep">
      <p>{asSentence(problemOf(error) ?? 'it holds only imported results')}</p>
      <Link to="/sweeps" className="button">
        See all sweeps
      </Link>
    </PageMessage>
  );
}

function Editor({ first, editing }: { first: string; editing: string | undefined }): ReactNode {
  // `revision` counts the changes that did not come from the form.
  const [{ text, revision }, setDraft] = useState({ text: first, revision: 0 });
  const [saved] = useState(first);
  const fields = readDraft(text);
  const replace = (next: string): void => setDraft({ text: next, revision: revision + 1 });

  return (
    <div className="page overview">
      <header className="page-header">
        <h1>{editing === undefined ? 'New sweep' : `Edit ${editing}`}</h1>
        <SaveButton text={text} editing={editing} />
      </header>
      {text !== saved && <LeaveGuard />}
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
                  ?.slice(0, 4 * limits.sweepFileLength)
                  .arrayBuffer()
                  .then((bytes) => replace(decodeText(new Uint8Array(bytes))))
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
