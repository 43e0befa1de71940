/** The pairs of `pairs` as links between hosts, with or without a direction. */
import type { Pair } from './results.ts';
import type { HostRanks } from './spec.ts';

export interface PairLink {
  /** Ranks. If it has a direction, `from` sends. */
  from: number;
  to: number;
  /** Theirs, in that order. */
  hosts: readonly [string, string];
  isDirected: boolean;
  /** What could be at fault: either host, or if it has a direction, the one's sending and the other's receiving. */
  ends: readonly string[];
}

export type Side = 'sending' | 'receiving';

/** A host's name has no space. */
export const endOf = (host: string, side: Side): string => `${host} ${side}`;

export type Linker = (from: number, to: number, isDirected: boolean) => PairLink;

export function createLinker(placement: readonly HostRanks[]): Linker {
  const hostsByRank = placement.flatMap(({ host, rankCount }) =>
    Array.from({ length: rankCount }, () => host),
  );
  return (from, to, isDirected) => {
    const hosts = [hostsByRank[from] ?? '', hostsByRank[to] ?? ''] as const;
    if (hosts[0] === hosts[1]) return { from, to, hosts, isDirected: false, ends: [hosts[0]] };
    const ends = isDirected ? [endOf(hosts[0], 'sending'), endOf(hosts[1], 'receiving')] : hosts;
    return { from, to, hosts, isDirected, ends };
  };
}

export const joinsHosts = ({ hosts }: PairLink): boolean => hosts[0] !== hosts[1];

/** The ranks that send and receive in the one direction that failed, if the other works. */
export function failedDirectionOf({ from, to, failedDirection }: Pair): [number, number] | undefined {
  if (!failedDirection) return undefined;
  return failedDirection === 'forward' ? [from, to] : [to, from];
}
