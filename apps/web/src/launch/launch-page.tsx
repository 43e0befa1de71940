import {
  completeSpec,
  mayLaunch,
  specAgain,
  type BenchSpec,
  type FleetHost,
  type LaunchSpec,
} from '@rankwatch/core';
import { useQuery } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { baseUrl } from '../app/base-url.ts';
import { usePageTitle } from '../app/page-title.ts';
import { problemOf, type HubApi } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { BenchForm } from './bench-form.tsx';
import { CommandForm } from './command-form.tsx';
import { DrillList } from './drill-list.tsx';

interface FormDefaults {
  agents: FleetHost[];
  benchmark: BenchSpec;
  spec: LaunchSpec | undefined;
}

async function loadDefaults(api: HubApi, like: string | undefined): Promise<FormDefaults> {
  const { hosts } = await api.fleet.get.query();
  const spec = like === undefined ? undefined : (await api.jobs.get.query({ id: like }))?.spec;
  const earlier =
    like === undefined || spec ? undefined : specAgain(await api.bench.result.query({ id: like }));
  const benchmark = spec?.benchmark ?? earlier ?? completeSpec({ benchmark: 'latency' });
  return { agents: hosts.filter(({ connected }) => connected), benchmark, spec };
}

export function LaunchPage(): ReactNode {
  const { api, principal } = useSignedIn();
  const { like } = useSearch({ from: '/launch' });
  const { data: loaded, error } = useQuery({
    queryKey: ['launch-form', like],
    queryFn: () => loadDefaults(api, like),
    // A hub that has just restarted has no agents yet, and that answer would take away the form as it is filled in.
    staleTime: 'static',
  });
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
      <PageMessage icon="warning" title="Cannot show the form">
        <p>{problemOf(error)} Reload the page to try again.</p>
      </PageMessage>
    );
  }
  if (!loaded) return <Loading what="the hosts" />;
  if (loaded.agents.length === 0) {
    return (
      <PageMessage icon="host" title="No host runs benchmarks for this hub">
        <p>Start an agent on each host that should, and reload this page.</p>
        <CopyableCommand command={`rankwatch agent --hub ${baseUrl}`} />
      </PageMessage>
    );
  }
  return <Forms {...loaded} />;
}

function Forms({ agents, benchmark, spec }: FormDefaults): ReactNode {
  const command = spec?.benchmark ? undefined : spec;
  const [isCommand, setCommand] = useState(command !== undefined);
  return (
    <div className="page launch-page">
      <header className="page-header">
        <h1>Launch a {isCommand ? 'command' : 'benchmark'}</h1>
        <button type="button" className="button" onClick={() => setCommand(!isCommand)}>
          A {isCommand ? 'benchmark' : 'command'} instead
        </button>
      </header>
      {isCommand ? (
        <CommandForm start={command} agents={agents} />
      ) : (
        <BenchForm start={benchmark} slurm={spec?.slurm} agents={agents} />
      )}
      <DrillList />
    </div>
  );
}
