import {
  conditionOf,
  hostConditions,
  type HostCondition,
  countOf,
  formatCount,
  printable,
  type FleetHost,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { baseUrl } from '../app/base-url.ts';
import { usePageTitle } from '../app/page-title.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { nameHosts } from '../run/host-names.ts';
import { useSignedIn } from '../session/session-store.ts';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { Panel } from '../ui/panel.tsx';
import { HostRow } from './host-row.tsx';
import './fleet.css';

const PAGE_HOSTS = 50;
const TITLES: Record<HostCondition, string> = {
  away: 'Disconnected',
  differs: 'Unlike the others',
  connected: 'Alike',
};

export function FleetPage(): ReactNode {
  const { trpc } = useSignedIn();
  const { view, failure } = useLiveView(trpc.fleet.follow.subscriptionOptions());
  const [filter, setFilter] = useState('');
  const awayCount = view?.hosts.filter(({ connected }) => !connected).length ?? 0;
  usePageTitle(awayCount > 0 ? `${awayCount} disconnected · Fleet` : 'Fleet');
  if (view?.hosts.length === 0) return <NoHosts />;

  const hosts = view?.hosts.filter(({ name }) => name.includes(filter.trim())) ?? [];
  return (
    <div className="page fleet-page">
      <header className="page-header">
        <div className="fleet-title">
          <h1>Fleet</h1>
          {view && (
            <p className="faint figures">
              {formatCount(view.hosts.length - awayCount)} of {countOf(view.hosts.length, 'host')} connected
            </p>
          )}
        </div>
        <input
          className="field"
          type="search"
          aria-label="Find a host"
          placeholder="Find a host"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      </header>
      {failure && (
        <Notice hue="red" role="alert">
          Cannot list the hosts, and will keep trying. {failure.message}
        </Notice>
      )}
      {view?.storeProblem && (
        <Notice hue="red" role="alert">
          The hub cannot store runs: {printable(view.storeProblem)}.
        </Notice>
      )}
      {!view && !failure && <Loading what="the hosts" />}
      {view && hosts.length === 0 && <p className="faint">No host has that in its name.</p>}
      {hostConditions.map((condition) => (
        <HostTable
          key={condition}
          title={TITLES[condition]}
          hosts={hosts.filter((host) => conditionOf(host) === condition)}
        />
      ))}
    </div>
  );
}

function HostTable({ title, hosts }: { title: string; hosts: FleetHost[] }): ReactNode {
  const [limit, setLimit] = useState(PAGE_HOSTS);
  if (hosts.length === 0) return null;
  return (
    <Panel title={title} aside={<code className="faint">{nameHosts(hosts)}</code>}>
      <div className="table-scroll">
        <table className="table fleet-table" aria-label={title}>
          <thead>
            <tr>
              {['Host', 'Agent', 'Size', 'Software', 'Ports, and errors since boot', 'What differs'].map(
                (column) => (
                  <th key={column}>{column}</th>
                ),
              )}
            </tr>
          </thead>
          <tbody>
            {hosts.slice(0, limit).map((host) => (
              <HostRow key={host.name} host={host} />
            ))}
          </tbody>
        </table>
      </div>
      {hosts.length > limit && (
        <footer className="fleet-more">
          <button type="button" className="button" onClick={() => setLimit(limit + 4 * PAGE_HOSTS)}>
            Show more of the {formatCount(hosts.length)}
          </button>
        </footer>
      )}
    </Panel>
  );
}

function NoHosts(): ReactNode {
  return (
    <PageMessage icon="host" title="No host has an agent yet">
      <p>On the hub’s host, make a token for each:</p>
      <CopyableCommand command="rankwatch token create HOST --role agent --file HOST.token" />
      <p>Then start its agent there:</p>
      <CopyableCommand command={`rankwatch agent --hub ${baseUrl} --token-file HOST.token`} />
    </PageMessage>
  );
}
