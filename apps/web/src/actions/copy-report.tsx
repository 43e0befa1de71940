import { useState, type ReactNode } from 'react';
import type { HubApi } from '../hub/hub-client.ts';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';
import { runFiles, saveFile } from './run-files.ts';
import { useAction } from './use-action.ts';

export function CopyReport({ id }: { id: string }): ReactNode {
  const { perform, problem } = useAction();
  const [outcome, setOutcome] = useState<string | null>(null);

  async function copy(api: HubApi): Promise<void> {
    const report = await runFiles.markdown.fetch(api, id);
    try {
      await navigator.clipboard.writeText(report);
      setOutcome('Copied');
    } catch {
      // Browsers withhold the clipboard from a page on plain http.
      saveFile(id + runFiles.markdown.ending, report);
      setOutcome('Downloaded instead');
    }
  }

  return (
    <>
      <Problem text={problem} />
      <button
        type="button"
        className="button"
        title="As Markdown, for a bug tracker"
        onClick={() => perform(copy)}
        onBlur={() => setOutcome(null)}
      >
        <Icon name={outcome ? 'check' : 'copy'} />
        <span aria-live="polite">{outcome ?? 'Copy report'}</span>
      </button>
    </>
  );
}
