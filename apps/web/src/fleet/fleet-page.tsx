import {
  limits,
  type HostCondition,
  countOf,
  formatCount,
  printable,
  type FleetPage as Page,
} from '@rankwatch/core';
import { useState, type ReactNode } from 'react';
import { usePageTitle } from '../app/page-title.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Loading } from '../ui/loading.tsx';
import { Notice } from '../ui/notice.tsx';
import { PageMessage } from '../ui/page-message.tsx';
import { Panel } from '../ui/panel.tsx';
import { AgentCommands } from './agent-commands.tsx';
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
  const [filter, setFilter] = useState('');
  const [limit, setLimit] = useState(PAGE_HOSTS);
  const { latest: view, failure } = useLiveView(
    trpc.fleet.followPage.subscriptionOptions({ search: filter.trim(), limit }),
  );
  const awayCount = view?.awayCount ?? 0;
  usePageTitle(awayCount > 0 ? `${awayCount} disconnected · Fleet` : 'Fleet');
  if (view?.hostCount === 0) return <NoHosts />;

  const showMore = (): void => setLimit(Math.min(limits.listedHosts, limit + 4 * PAGE_HOSTS));
  return (
    <div className="page fleet-page">
      <header className="page-header">
        <div className="fleet-title">
          <h1>Fleet</h1>
          {view && (
            <p className="faint figures">
              {formatCount(view.hostCount - awayCount)} of {countOf(view.hostCount, 'host')} connected
            </p>
          )}
        </div>
        <input
          className="field"
          type="search"
          aria-label="Find a host"
          placeholder="Find a host"
          maxLength={limits.nameLength}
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
      {view?.conditions.length === 0 && <p className="faint">No host has that in its name.</p>}
      {view?.conditions.map((each) => (
        <HostTable key={each.condition} {...each} onMore={showMore} />
      ))}
    </div>
  );
}

function HostTable({
  condition,
  count,
  hostlist,
  hosts,
  onMore,
}: Page['conditions'][number] & { onMore: () => void }): ReactNode {
  const title = TITLES[condition];
  return (
    <Panel title={title} aside={<code className="faint">{printable(hostlist)}</code>}>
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
          {hosts.map((host) => (
            <HostRow key={host.name} host={host} />
          ))}
        </tbody>
      </table>
      {count > hosts.length && (
        <footer className="fleet-more">
          {hosts.length < limits.listedHosts ? (
            <button type="button" className="button" onClick={onMore}>
              Show more of the {formatCount(count)}
            </button>
          ) : (
            <p className="faint">These are the first of {formatCount(count)}. Search to find another.</p>
          )}
        </footer>
      )}
    </Panel>
  );
}

function NoHosts(): ReactNode {
  return (
    <PageMessage icon="host" title="No host has an agent yet">
      <AgentCommands />
    </PageMessage>
  );
}
