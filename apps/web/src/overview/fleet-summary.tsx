import { countOf, printable, type HostCondition } from '@rankwatch/core';
import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { conditionLooks } from '../fleet/host-health.ts';
import { useLiveView } from '../hub/use-live-view.ts';
import { useSignedIn } from '../session/session-store.ts';
import { Badge } from '../ui/badge.tsx';

const WORDS: Record<HostCondition, string> = {
  away: 'disconnected',
  differs: 'unlike the rest',
  connected: 'connected',
};

export function FleetSummary(): ReactNode {
  const { trpc } = useSignedIn();
  const { view } = useLiveView(trpc.fleet.followHealth.subscriptionOptions());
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
