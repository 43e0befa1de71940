import { countOf } from '@rankwatch/core';
import { useEffect, useState, type ReactNode } from 'react';
import { useSignedIn } from '../session/session-store.ts';
import { Icon } from '../ui/icon.tsx';

const ASK_EVERY_MS = 3000;

/** Counts hosts, since `up` and every `watch` each run an agent of their own. */
export function AgentCount(): ReactNode {
  const { api } = useSignedIn();
  const [hosts, setHosts] = useState<string[] | null>(null);

  useEffect(() => {
    const ask = (): void =>
      void api.agents.list.query().then(
        (agents) => setHosts([...new Set(agents.map((agent) => agent.host))]),
        () => setHosts(null),
      );
    ask();
    const timer = setInterval(ask, ASK_EVERY_MS);
    return () => clearInterval(timer);
  }, [api]);

  if (!hosts) return null;
  return (
    <p className="agent-count" title={hosts.slice(0, 20).join(', ')}>
      <Icon name="host" />
      {countOf(hosts.length, 'host')} connected
    </p>
  );
}
