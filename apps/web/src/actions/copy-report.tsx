import type { RunPageView } from '@rankwatch/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { problemOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';
import { fileStemOf, runFiles, saveFile } from './run-files.ts';

export function CopyReport({ run }: { run: RunPageView }): ReactNode {
  const { api } = useSignedIn();
  const { mutate, error } = useMutation({ mutationFn: copy });
  const [outcome, setOutcome] = useState<string | null>(null);

  async function copy(): Promise<void> {
    const report = await runFiles.markdown.fetch(api, run.id);
    try {
      await navigator.clipboard.writeText(report);
      setOutcome('Copied');
    } catch {
      // Browsers withhold the clipboard from a page on plain http.
      saveFile(fileStemOf(run) + runFiles.markdown.ending, report);
      setOutcome('Downloaded instead');
    }
  }

  return (
    <>
      <Problem text={problemOf(error)} />
      <button
        type="button"
        className="button"
        title="As Markdown, for a bug tracker"
        onClick={() => mutate()}
        onBlur={() => setOutcome(null)}
      >
        <Icon name={outcome ? 'check' : 'copy'} />
        <span aria-live="polite">{outcome ?? 'Copy report'}</span>
      </button>
    </>
  );
}
