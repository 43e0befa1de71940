import { completeSpec, mayLaunch, type BenchSpec } from '@rankwatch/core';
import { useSearch } from '@tanstack/react-router';
import { useEffect, useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { failureOf } from '../hub/hub-client.ts';
import { useSignedIn } from '../session/session-store.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Loading } from '../ui/loading.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { LaunchForm } from './launch-form.tsx';

/** `?like=ID` starts the form from that run. */
export function parseLaunchSearch({ like }: Record<string, unknown>): { like?: string | undefined } {
  return { like: typeof like === 'string' ? like : undefined };
}

type Loaded = { start: BenchSpec; hosts: string[] } | { problem: string };

export function LaunchPage(): ReactNode {
  const { api, principal } = useSignedIn();
  const { like } = useSearch({ from: '/launch' });
  const [loaded, setLoaded] = useState<Loaded>();
  usePageTitle('Launch');

  useEffect(() => {
    const earlier = like === undefined ? undefined : api.bench.result.query({ id: like });
    Promise.all([api.bench.hosts.query(), earlier]).then(
      ([hosts, result]) =>
        setLoaded({ hosts, start: result?.spec ?? completeSpec({ benchmark: 'latency' }) }),
      (error: unknown) => setLoaded({ problem: failureOf(error).message }),
    );
  }, [api, like]);

  if (!mayLaunch(principal)) {
    return (
      <PageMessage icon="person" title="Only operators launch benchmarks">
        <p>You can still run one on a host where you have a shell.</p>
        <CopyableCommand command="rankwatch bench latency" />
      </PageMessage>
    );
  }
  if (!loaded) return <Loading what="the hosts" />;
  if ('problem' in loaded) {
    return (
      <PageMessage icon="warning" title="Cannot show the form">
        <p>{loaded.problem} Reload the page to try again.</p>
      </PageMessage>
    );
  }
  if (loaded.hosts.length === 0) {
    return (
      <PageMessage icon="host" title="No host runs benchmarks for this hub">
        <p>Start an agent on each host that should, and reload this page.</p>
        <CopyableCommand command={`rankwatch agent --hub ${location.origin}`} />
      </PageMessage>
    );
  }
  return (
    <div className="page launch-page">
      <header className="page-header">
        <h1>Launch a benchmark</h1>
      </header>
      <LaunchForm {...loaded} />
    </div>
  );
}
