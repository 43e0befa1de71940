import type { RunView } from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { failureOf, type HubApi } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Notice } from '../ui/notice.tsx';

/** Some browsers read the file only once the reader has chosen where to put it. */
const KEEP_FILE_MS = 60_000;

function jsonFile(name: string, value: unknown): File {
  return new File([`${JSON.stringify(value, null, 2)}\n`], name, { type: 'application/json' });
}

async function fetchReport(api: HubApi, id: string): Promise<File> {
  return jsonFile(`${id}.json`, await api.runs.report.query({ id }));
}

async function fetchResults(api: HubApi, id: string): Promise<File> {
  return jsonFile(`${id}-results.json`, await api.bench.result.query({ id }));
}

async function fetchMarkdown(api: HubApi, id: string): Promise<File> {
  return new File([await api.runs.markdown.query({ id })], `${id}.md`, { type: 'text/markdown' });
}

async function fetchRecording(api: HubApi, id: string): Promise<File> {
  const { base64 } = await api.runs.recording.query({ id });
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new File([bytes], `${id}.rankwatch`, { type: 'application/octet-stream' });
}

/** A plain link to the hub could not carry the token. */
function save(file: File): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(file);
  link.download = file.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_FILE_MS);
}

export function Downloads({ run: { id, benchmark } }: { run: RunView }): ReactNode {
  const files = [
    benchmark ? { name: 'Results', fetchFile: fetchResults } : { name: 'Report', fetchFile: fetchReport },
    { name: 'Markdown', fetchFile: fetchMarkdown },
    { name: 'Recording', fetchFile: fetchRecording },
  ];
  const { api } = useSignedIn();
  const [problem, setProblem] = useState<string | null>(null);

  function download(file: Promise<File>): void {
    setProblem(null);
    file.then(save, (error: unknown) => setProblem(failureOf(error).message));
  }

  return (
    <>
      {problem && (
        <Notice hue="red" role="alert">
          The download failed. {problem}
        </Notice>
      )}
      {files.map(({ name, fetchFile }) => (
        <button
          key={name}
          type="button"
          className="button"
          aria-label={`Download ${name.toLowerCase()}`}
          onClick={() => download(fetchFile(api, id))}
        >
          <Icon name="download" />
          {name}
        </button>
      ))}
    </>
  );
}
