import { formatCount, printableLines, type Output } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { createLiveView } from '../hub/live-view.ts';
import { Panel } from '../ui/panel.tsx';

const useOutput = createLiveView<string, Output | null>((api, id, observer) =>
  api.runs.followOutput.subscribe({ id }, observer),
);

export function OutputPanel({ id }: { id: string }): ReactNode {
  const { view: output } = useOutput(id);
  if (!output) return null;
  const isCut = output.end > output.text.length;
  return (
    <Panel
      title="Output"
      aside={
        isCut && <span className="faint figures">the last {formatCount(output.text.length)} characters</span>
      }
    >
      {/* A reversed column stays scrolled to its end, unless the reader has moved. */}
      <div className="run-output">
        <pre className={output.text ? undefined : 'faint'}>
          {printableLines(output.text) || 'The job has written nothing.'}
        </pre>
      </div>
    </Panel>
  );
}
