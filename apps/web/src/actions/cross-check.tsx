import {
  benchCommand,
  completeSpec,
  crossCheckRequest,
  formatCommand,
  formatHostlist,
  isHostName,
  mayLaunch,
  printable,
  type RunPageView,
} from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { useLaunch } from '../launch/use-launch.ts';
import { useSignedIn } from '../session/session-store.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Icon } from '../ui/icon.tsx';
import { Problem } from '../ui/problem.tsx';

export function CrossCheck({ run }: { run: RunPageView }): ReactNode {
  const [checked, setChecked] = useState<RunPageView>();
  const [finding] = run.findings;
  if (
    finding?.status !== 'open' ||
    finding.culprits.length === 0 ||
    !run.hosts.every(({ name }) => isHostName(name))
  )
    return null;
  return (
    <>
      <button
        type="button"
        className="button"
        title="Try the culprits’ hosts with the transport core"
        onClick={() => setChecked(run)}
      >
        <Icon name="host" />
        Cross-check
      </button>
      {checked && <CrossCheckDialog run={checked} onClose={() => setChecked(undefined)} />}
    </>
  );
}

function CrossCheckDialog({ run, onClose }: { run: RunPageView; onClose: () => void }): ReactNode {
  const { trpc, principal } = useSignedIn();
  const { view: side, failure } = useLiveView(
    trpc.bench.crossCheckSide.subscriptionOptions({ id: run.id, step: run.step ?? undefined }),
    { cacheName: 'checked' },
  );
  const mpi = side?.engine === 'mpi' ? side.trial : undefined;
  const { launch, isLaunching, problem } = useLaunch(mpi && { checks: `${run.id}.${run.step}` });
  const { data: agents } = useQuery(trpc.bench.hosts.queryOptions());
  const request = crossCheckRequest(run, mpi);
  if (!request || !(side ?? failure)) return null;
  const { hosts = [] } = request;
  const absent = hosts.filter((host) => agents && !agents.includes(host));
  const start = mayLaunch(principal) && absent.length === 0 && (
    <button
      type="button"
      className="button solid"
      disabled={!agents || isLaunching}
      onClick={() => launch((api) => api.bench.launch.mutate(request))}
    >
      Start the cross-check
    </button>
  );
  return (
    <Dialog title={`Cross-check ${printable(formatHostlist(hosts))}`} onClose={onClose} actions={start}>
      <p>
        The transport core sends checked messages{' '}
        {hosts.length > 1 ? 'between every two of these hosts' : 'between two ranks of this host'}, with no
        MPI in the way. If that fails too, suspect the {hosts.length > 1 ? 'network' : 'host'}. If it passes,
        suspect the library or the program.
        {mpi?.failedSizes.length ? ' It tries the sizes that stalled, and some larger ones.' : ''}
        {hosts.length > 1 &&
          !mpi?.carrier &&
          ' It runs over TCP. For an RDMA fabric, add --transport ofi to the command.'}
      </p>
      {!start && (
        <p>
          {absent.length > 0
            ? `This hub has no standing agent on ${printable(formatHostlist(absent))}.`
            : 'Only operators launch from here.'}{' '}
          Run it from a shell:
        </p>
      )}
      <CopyableCommand command={formatCommand(benchCommand(completeSpec(request)))} />
      <Problem text={problem ?? failure?.message ?? null} />
    </Dialog>
  );
}
