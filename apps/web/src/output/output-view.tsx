import { formatCount, outputLines, sortRanks, type RunPageView } from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import type { Blame } from '../ranks/blame.ts';
import { useMoment, useSelectedRank, useSelectRank } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Empty } from '../ui/empty.tsx';
import { ViewPlaceholder, ViewBar } from '../views/view-parts.tsx';
import './output.css';

/** A browser lays out every line again as more come. */
const MAX_LINES = 500;
const MAX_RANKS_OFFERED = 256;

export function OutputView({ run, blame }: { run: RunPageView; blame: Blame }): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: output, failure } = useLiveView(trpc.runs.followOutput.subscriptionOptions(useMoment()));
  const selected = useSelectedRank();
  const select = useSelectRank();
  const labels = run.outputLabels;
  const lines = useMemo(() => (output ? outputLines(output, labels) : []), [output, labels]);
  if (output === undefined) return <ViewPlaceholder failure={failure} />;
  if (output === null) {
    return (
      <Empty title="The output is not captured">
        It goes where the job sends it. Give <code>rankwatch watch</code> the option{' '}
        <code>--capture-output</code> to see it here too.
      </Empty>
    );
  }

  const writers = sortRanks(lines.flatMap(({ rank }) => rank ?? []));
  const only = writers.length > 0 ? selected : undefined;
  const chosen = lines.filter(({ rank }) => only === undefined || rank === only);
  const shown = chosen.slice(-MAX_LINES);
  const isCut = output.end > output.text.length || shown.length < chosen.length;
  const offered = sortRanks([...writers.slice(0, MAX_RANKS_OFFERED), ...(only === undefined ? [] : [only])]);
  return (
    <>
      <ViewBar
        about={isCut ? `The last ${formatCount(shown.length)} lines.` : 'All that the job has written.'}
      >
        {writers.length > 0 && (
          <select
            className="field"
            aria-label="Output of"
            value={only ?? ''}
            onChange={({ target }) => select(target.value === '' ? undefined : Number(target.value))}
          >
            <option value="">Every rank</option>
            {offered.map((rank) => (
              <option key={rank} value={rank}>
                Rank {rank}
              </option>
            ))}
          </select>
        )}
      </ViewBar>
      {/* A reversed column stays scrolled to its end, unless the reader has moved. */}
      <div className="output" role="log" aria-label="Lines" aria-live="off" tabIndex={0}>
        <div>
          {shown.length === 0 && (
            <p className="faint">
              {only === undefined
                ? 'The job has written nothing.'
                : `No line that is kept has the label of rank ${only}.`}
            </p>
          )}
          {shown.map(({ rank, text }, index) => (
            <p key={index} data-culprit={rank !== null && blame.culprits.has(rank)}>
              {writers.length > 0 && <span className="output-rank">{rank}</span>}
              <span>{text || ' '}</span>
            </p>
          ))}
        </div>
      </div>
      {labels === null && lines.length > 0 && (
        <p className="faint small">This is the output of all steps, so it is not split by rank.</p>
      )}
      {labels === 'open-mpi' && writers.length === 0 && lines.length > 0 && run.worldSize > 1 && (
        <p className="faint small">
          To see it by rank, have the launcher label it: <code>mpirun --tag-output</code>,{' '}
          <code>mpiexec -prepend-rank</code> or <code>srun --label</code>. The last two count only in the
          command that rankwatch is given, and not in a script.
        </p>
      )}
    </>
  );
}
