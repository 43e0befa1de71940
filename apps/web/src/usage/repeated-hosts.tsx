import { countOf, printable, type RepeatedHost } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import { CopyableCommand } from '../ui/copyable-command.tsx';
import { Panel } from '../ui/panel.tsx';
import { Timestamp } from '../ui/timestamp.tsx';

const FIRST_HOSTS = 3;

export function RepeatedHosts({ hosts, since }: { hosts: RepeatedHost[]; since: string }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (hosts.length === 0) return null;
  const toggle = hosts.length > FIRST_HOSTS && (
    <button type="button" className="button" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Show fewer' : `Show ${hosts.length - FIRST_HOSTS} more`}
    </button>
  );
  return (
    <Panel title="Hosts blamed in unrelated jobs" aside={toggle}>
      <ul className="repeated-hosts">
        {(showsAll ? hosts : hosts.slice(0, FIRST_HOSTS)).map(
          ({ host, unrelatedJobs, kinds, lastAt, lastRun, drainCommand }) => (
            <li key={host}>
              <p>
                <Link to="/" search={{ host, since, show: 'finding' }} className="rank-link">
                  <strong>{printable(host)}</strong>
                </Link>{' '}
                was blamed in {countOf(unrelatedJobs, 'unrelated job')} ({kinds.join(', ')}). The last was{' '}
                <Link to="/runs/$id" params={{ id: lastRun }} className="rank-link">
                  run {lastRun}
                </Link>
                , <Timestamp at={lastAt} />.
              </p>
              {drainCommand !== null && <CopyableCommand command={drainCommand} />}
            </li>
          ),
        )}
      </ul>
    </Panel>
  );
}
