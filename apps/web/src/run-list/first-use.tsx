import type { ReactNode } from 'react';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { PageMessage } from '../ui/page-message.tsx';

export function FirstUse(): ReactNode {
  return (
    <PageMessage icon="pulse" title="Watch your first job">
      <p>
        Put <code>rankwatch watch --</code> in front of the command that you already run. There is nothing to
        recompile.
      </p>
      <CopyableCommand command="rankwatch watch -- mpirun -np 4 ./app" />
      <p className="faint small">
        The run appears here as it starts. Programs built with <code>-g</code> also show their source lines.
      </p>
      <p className="faint small">
        With no job at hand, <code>rankwatch bench latency</code> measures this host, and needs no MPI.
      </p>
    </PageMessage>
  );
}
