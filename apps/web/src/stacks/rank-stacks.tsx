import { formatDuration, type RankView, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useChoose, useRunSearch } from '../run/selection.ts';
import { StackComparisonView } from './stack-comparison.tsx';
import { StackTree } from './stack-tree.tsx';
import { TakeStacks } from './take-stacks.tsx';

/** The drawer's section with one of a rank's stacks, or two of them compared. */
export function RankStacks({ run, view }: { run: RunPageView; view: RankView }): ReactNode {
  const { row, stack, stackTimes, comparison } = view;
  const search = useRunSearch();
  const choose = useChoose();
  const isMissing = [search.stack, search.against].some((ms) => ms !== undefined && !stackTimes.includes(ms));
  const against = comparison ? search.against : undefined;
  return (
    <section className="drawer-section" aria-label="Stack">
      <header>
        <h3>Stack</h3>
        <TakeStacks run={run} rank={row.rank} label={stack ? 'Take another' : 'Take stack'} />
      </header>
      {stack && stackTimes.length > 1 && (
        <div className="stack-times">
          <label>
            Show
            <select
              className="field"
              value={stack.clockMs}
              onChange={({ target }) => {
                const ms = Number(target.value);
                choose({ stack: ms, against: against === ms ? stack.clockMs : against });
              }}
            >
              <TimeOptions times={stackTimes} />
            </select>
          </label>
          <label>
            Compare with
            <select
              className="field"
              value={against ?? ''}
              onChange={({ target }) =>
                choose(
                  target.value === ''
                    ? { stack: undefined, against: undefined }
                    : { stack: stack.clockMs, against: Number(target.value) },
                )
              }
            >
              <option value="">None</option>
              <TimeOptions times={stackTimes} except={stack.clockMs} />
            </select>
          </label>
        </div>
      )}
      {isMissing && (
        <p className="faint">
          A stack that the address names {run.pastMs !== null && 'had not been taken yet, or '}is no longer
          kept.
        </p>
      )}
      {comparison && <StackComparisonView comparison={comparison} />}
      {stack && !comparison && (
        <>
          <StackTree stacks={stack} hasRanks={false} />
          <p className="faint">
            Taken after {formatDuration(stack.clockMs)}.{!stack.isCurrent && ' The rank has moved on since.'}
          </p>
        </>
      )}
      {!stack && (
        <p className="faint">
          {run.pastMs === null ? 'None has been taken.' : 'None from that time or earlier is kept.'}
        </p>
      )}
    </section>
  );
}

/** They are numbered, since two times can read the same. */
function TimeOptions({ times, except }: { times: number[]; except?: number }): ReactNode {
  return times.map(
    (ms, index) =>
      ms !== except && (
        <option key={ms} value={ms}>
          {index + 1}: after {formatDuration(ms)}
        </option>
      ),
  );
}
