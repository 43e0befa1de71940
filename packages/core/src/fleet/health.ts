import { groupBy } from '../collections/memo.ts';
import { foldHosts } from '../formats/hostlist.ts';
import { truncate } from '../formats/text.ts';
import { limits } from '../model/limits.ts';
import type { FleetHost } from './fleet-host.ts';

/** The worst first. */
const hostConditions = ['away', 'differs', 'connected'] as const;
export type HostCondition = (typeof hostConditions)[number];

export function conditionOf({ connected, differences }: FleetHost): HostCondition {
  return connected ? (differences.length > 0 ? 'differs' : 'connected') : 'away';
}

interface HostsInCondition {
  condition: HostCondition;
  count: number;
  hostlist: string;
}

export interface FleetHealth {
  /** Only those that some host is in. */
  conditions: HostsInCondition[];
}

export interface FleetPage {
  hostCount: number;
  awayCount: number;
  /** Of the hosts that were searched for, with the first ones of each. */
  conditions: (HostsInCondition & { hosts: FleetHost[] })[];
}

/** The hosts must be in the order of `sortHosts`. */
function byCondition(all: readonly FleetHost[], limit: number): FleetPage['conditions'] {
  const groups = groupBy(all, conditionOf);
  return hostConditions.flatMap((condition) => {
    const hosts = groups.get(condition);
    if (!hosts) return [];
    const hostlist = truncate(foldHosts(hosts.map(({ name }) => name)), limits.nameLength);
    return { condition, count: hosts.length, hostlist, hosts: hosts.slice(0, limit) };
  });
}

export function fleetHealth(hosts: readonly FleetHost[]): FleetHealth {
  return {
    conditions: byCondition(hosts, 0).map(({ condition, count, hostlist }) => ({
      condition,
      count,
      hostlist,
    })),
  };
}

export function fleetPage(
  hosts: readonly FleetHost[],
  { search, limit }: { search: string; limit: number },
): FleetPage {
  return {
    hostCount: hosts.length,
    awayCount: hosts.filter(({ connected }) => !connected).length,
    conditions: byCondition(
      hosts.filter(({ name }) => name.includes(search)),
      limit,
    ),
  };
}
