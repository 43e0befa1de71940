import { mayLaunch, type LaunchAgent } from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import { Link, useRouter, useSearch } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { AgentCommands } from '../fleet/agent-commands.tsx';
import { ANSWER_WITHIN_MS } from '../hub/connection.ts';
import { problemOf } from '../hub/hub-client.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { Problem } from '../ui/problem.tsx';
import { usualLaunch } from './draft.ts';
import { DrillList } from './drill-list.tsx';
import { LaunchForm } from './launch-form.tsx';
import { fetchLaunch, type Launch } from './launch.ts';
import { useDrafts } from './use-drafts.ts';

export function LaunchPage(): ReactNode {
  const { api, trpc, principal } = useSignedIn();
  const { like } = useSearch({ from: '/launch' });
  const { view: agents, failure } = useLiveView(trpc.fleet.followAgents.subscriptionOptions());
  const { data: start, error } = useQuery({
    queryKey: ['launch-form', like],
    queryFn: () =>
      like === undefined
        ? usualLaunch('benchmark')
        : fetchLaunch(api, like, AbortSignal.timeout(ANSWER_WITHIN_MS)),
    staleTime: 'static',
  });
  // A hub that has just restarted has no agents yet, and that must not take away the form as it is filled in.
  const [hadAgents, setHadAgents] = useState(false);
  if (!hadAgents && agents?.length) setHadAgents(true);
  usePageTitle('Launch');

  if (!mayLaunch(principal)) {
    return (
      <PageMessage icon="person" title="Only operators launch benchmarks">
        <p>You can still run one on a host where you have a shell.</p>
        <CopyableCommand command="rankwatch bench latency" />
      </PageMessage>
    );
  }
  if (error) {
    return (
      <PageMessage icon="warning" title="Cannot start from that run">
        <p>{problemOf(error)}</p>
        <Link to="/launch" className="button">
          Start with an empty form
        </Link>
      </PageMessage>
    );
  }
  if (failure) return <Problem text={`Cannot list the hosts, and will keep trying. ${failure.message}`} />;
  if (!agents || !start) return <Loading what="the hosts" />;
  if (agents.length === 0 && !hadAgents) {
    return (
      <PageMessage icon="host" title="No host runs benchmarks for this hub">
        <AgentCommands />
      </PageMessage>
    );
  }
  return <Forms agents={agents} start={start} like={like} />;
}

function Forms({
  agents,
  start,
  like,
}: {
  agents: LaunchAgent[];
  start: Launch;
  like: string | undefined;
}): ReactNode {
  const { history } = useRouter();
  // Back finds what was typed. A new visit from a run starts from that run again.
  const [key] = useState(() => (like === undefined ? '' : `${like} ${history.location.state.key}`));
  const [drafts, setDrafts] = useDrafts(key, start);
  const { shown } = drafts;
  const other = shown === 'command' ? 'benchmark' : 'command';
  return (
    <div className="page launch-page">
      <header className="page-header">
        <h1>Launch a {shown}</h1>
        <button type="button" className="button" onClick={() => setDrafts({ ...drafts, shown: other })}>
          A {other} instead
        </button>
      </header>
      {agents.length === 0 && <Notice hue="amber">No agent is connected just now.</Notice>}
      <LaunchForm
        key={shown}
        draft={drafts[shown]}
        agents={agents}
        onChange={(draft) => setDrafts({ ...drafts, [shown]: draft })}
      />
      <DrillList />
    </div>
  );
}
