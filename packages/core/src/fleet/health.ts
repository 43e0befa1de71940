import { formatHostlist } from '../formats/hostlist.ts';
import { truncate } from '../formats/text.ts';
import { limits } from '../model/limits.ts';
import type { FleetHost } from './fleet-host.ts';

/** The worst first. */
export const hostConditions = ['away', 'differs', 'connected'] as const;
export type HostCondition = (typeof hostConditions)[number];

export function conditionOf({ connected, differences }: FleetHost): HostCondition {
  return connected ? (differences.length > 0 ? 'differs' : 'connected') : 'away';
}

export interface FleetHealth {
  /** Only those that some host is in. */
  conditions: { condition: HostCondition; count: number; hostlist: string }[];
}

export function fleetHealth(hosts: readonly FleetHost[]): FleetHealth {
  const conditions = hostConditions.flatMap((condition) => {
    const names = hosts.filter((host) => conditionOf(host) === condition).map(({ name }) => name);
    return names.length > 0
      ? { condition, count: names.length, hostlist: truncate(formatHostlist(names), limits.nameLength) }
      : [];
  });
  return { conditions };
}
