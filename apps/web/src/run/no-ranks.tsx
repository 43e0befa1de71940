import type { RunView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { Panel } from '../ui/panel.tsx';

export function NoRanks({ run }: { run: RunView }): ReactNode {
  if (run.status === 'pending') {
    return (
      <Panel title="Ranks">
        <div className="panel-body">
          <div className="no-ranks">
            <strong>The job has not started</strong>
            <p>Its ranks appear here once Slurm gives it nodes. Time in the queue is never a stall.</p>
          </div>
        </div>
      </Panel>
    );
  }
  return (
    <Panel title="Ranks">
      <div className="panel-body">
        <div className="no-ranks">
          <strong>{run.status === 'running' ? 'No rank has been seen yet' : 'No rank was seen'}</strong>
          <p>
            That says nothing about the health of the job. The probe sees programs that load MPI as a shared
            library: <code>ldd ./app</code> should list <code>libmpi</code> or <code>libmpich</code>.
          </p>
        </div>
      </div>
    </Panel>
  );
}
