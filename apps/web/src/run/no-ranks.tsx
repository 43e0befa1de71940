import { countOf, formatCount, type RunPageView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { shownStepOf } from '../steps/shown-step.ts';
import { Empty } from '../ui/empty.tsx';

export function NoRanks({ run }: { run: RunPageView }): ReactNode {
  const { status, benchmark, isRecording } = run;
  const step = shownStepOf(run);
  if (step?.hasRanks === false) {
    return (
      <Empty title="Only this step’s totals are kept">
        Watched: {formatCount(step.watchedRanks)} of {countOf(step.worldSize, 'rank')}. A site keeps no more
        of a short job that was healthy, and a run with many steps keeps the ranks and the history of only
        some.
      </Empty>
    );
  }
  if (status === 'pending') {
    return (
      <Empty title="The job has not started">
        Its ranks appear here once Slurm gives it nodes. Time in the queue is never a stall.
      </Empty>
    );
  }
  const title = status === 'running' && !isRecording ? 'No rank has been seen yet' : 'No rank was seen';
  if (benchmark) return <Empty title={title}>The benchmark’s ranks appear here as they start.</Empty>;
  return (
    <Empty title={title}>
      That says nothing about the health of the job. The probe sees programs that load MPI as a shared
      library: <code>ldd ./app</code> should list <code>libmpi</code> or <code>libmpich</code>.
    </Empty>
  );
}
