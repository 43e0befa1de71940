import { formatDuration, printable, type StackComparison } from '@rankwatch/core';
import type { ReactNode } from 'react';
import './stacks.css';

export function StackComparisonView({ comparison }: { comparison: StackComparison }): ReactNode {
  const { sentence, threads, earlierMs, laterMs } = comparison;
  return (
    <div className="stack-comparison">
      <p>{printable(sentence)}</p>
      {threads.map(({ tid, common, earlier, later, isSame }) => (
        <div key={tid}>
          {threads.length > 1 && <h4>Thread {tid}</h4>}
          {common.length > 0 && <Frames title="In both" frames={common} />}
          {!isSame && (
            <>
              <Frames
                title={`Only in the earlier, after ${formatDuration(earlierMs)}`}
                frames={earlier}
                differs
              />
              <Frames title={`Only in the later, after ${formatDuration(laterMs)}`} frames={later} differs />
            </>
          )}
        </div>
      ))}
    </div>
  );
}

interface FramesProps {
  title: string;
  /** Null where the stack does not have the thread. */
  frames: string[] | null;
  differs?: boolean;
}

function Frames({ title, frames, differs = false }: FramesProps): ReactNode {
  return (
    <div className="stack-frames" role="group" aria-label={title} data-differs={differs}>
      <p className="faint">{title}</p>
      {frames?.length ? (
        <ol>
          {frames.map((label, index) => (
            <li key={index}>
              <code>{printable(label)}</code>
            </li>
          ))}
        </ol>
      ) : (
        <p>{frames ? 'No further frame.' : 'The thread is not in this stack.'}</p>
      )}
    </div>
  );
}
