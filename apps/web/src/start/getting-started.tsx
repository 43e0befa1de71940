import { drillRequest, mayLaunch, type BenchRequest } from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLaunch } from '../launch/use-launch.ts';
import { useSignedIn } from '../session/session-store.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Icon } from '../ui/icon.tsx';
import { Panel } from '../ui/panel.tsx';
import { Problem } from '../ui/problem.tsx';
import { Examples } from './examples.tsx';
import './start.css';

/** What there is to do with no run yet. */
export function GettingStarted(): ReactNode {
  const { trpc, principal } = useSignedIn();
  const { data: hosts } = useQuery(trpc.bench.hosts.queryOptions());
  const canLaunch = hosts && mayLaunch(principal) && hosts.length > 0;
  return (
    <div className="getting-started">
      <Panel title="Watch your first job">
        <div className="panel-body start-card">
          <p>
            Put <code>rankwatch watch --</code> in front of the command that you already run. There is nothing
            to recompile, and with <code>-g</code> you get source lines.
          </p>
          <CopyableCommand command="rankwatch watch -- mpirun -np 4 ./app" />
        </div>
      </Panel>
      <LaunchCard
        title="Practise on a drill"
        label="Start a drill"
        command="rankwatch drill unregistered-progress"
        request={drillRequest('unregistered-progress')}
        canLaunch={canLaunch}
      >
        Real ranks get a fault from a known incident, and you find it. It needs no MPI and no root.
      </LaunchCard>
      <LaunchCard
        title="Measure a host"
        label="Run a benchmark"
        command="rankwatch bench latency"
        request={{ benchmark: 'latency' }}
        canLaunch={canLaunch}
      >
        Two ranks of the transport core time messages of every size, with no MPI in the way.
      </LaunchCard>
      <Examples />
    </div>
  );
}

interface LaunchCardProps {
  title: string;
  label: string;
  /** For a reader who cannot launch from here. */
  command: string;
  request: BenchRequest;
  /** Undefined until the hub has said. */
  canLaunch: boolean | undefined;
  children: ReactNode;
}

function LaunchCard({ title, label, command, request, canLaunch, children }: LaunchCardProps): ReactNode {
  const { launch, isLaunching, problem } = useLaunch();
  return (
    <Panel title={title}>
      <div className="panel-body start-card">
        <p>{children}</p>
        <Problem text={problem} />
        {canLaunch === false ? (
          <CopyableCommand command={command} />
        ) : (
          <button
            type="button"
            className="button solid"
            disabled={!canLaunch || isLaunching}
            onClick={() => launch((api) => api.bench.launch.mutate(request))}
          >
            <Icon name="play" />
            {label}
          </button>
        )}
      </div>
    </Panel>
  );
}
