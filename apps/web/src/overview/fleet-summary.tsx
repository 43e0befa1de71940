import { countOf, printable, type FleetHealth, type HostCondition } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { conditionLooks } from '../fleet/host-health.ts';
import { createLiveView } from '../hub/live-view.ts';
import { Badge } from '../ui/badge.tsx';

const useHealth = createLiveView<null, FleetHealth & { storeProblem: string | null }>((api, _, observer) =>
  api.fleet.followHealth.subscribe(undefined, observer),
);

const WORDS: Record<HostCondition, string> = {
  away: 'disconnected',
  differs: 'unlike the rest',
  connected: 'connected',
};

export function FleetSummary(): ReactNode {
  const { view } = useHealth(null);
  if (!view) return null;
  return (
    <Link to="/fleet" className="fleet-summary">
      {view.storeProblem !== null && (
        <Badge look={{ hue: 'red', icon: 'warning', label: 'The hub cannot store runs' }} />
      )}
      {view.conditions.length === 0 && (
        <Badge look={{ hue: 'grey', icon: 'host', label: 'No standing agent' }} />
      )}
      {view.conditions.map(({ condition, count, hostlist }) => (
        <span key={condition} title={printable(hostlist)}>
          <Badge
            look={{ ...conditionLooks[condition], label: `${countOf(count, 'host')} ${WORDS[condition]}` }}
          />
          {condition !== 'connected' && <span className="fleet-summary-hosts">{printable(hostlist)}</span>}
        </span>
      ))}
    </Link>
  );
}
