import { benchmarks, type BenchRequest } from '@rankwatch/core';
import type { Allocation } from '../nodes/allocation.ts';

/** Where MPI's ranks go when no host is named: to an allocation's nodes, as an application's would. Nothing means here. */
export function hostsInAllocation(
  { benchmark, np, transport }: { benchmark: string } & Pick<BenchRequest, 'np' | 'transport'>,
  allocation: Pick<Allocation, 'nodes' | 'isOneOfMany'> | undefined,
): string[] | undefined {
  if (!allocation || allocation.nodes.length < 2 || allocation.isOneOfMany || transport === 'shm')
    return undefined;
  const { nodes } = allocation;
  const ranks = Object.entries(benchmarks).find(([name]) => name === benchmark)?.[1].ranks;
  const usual = ranks === 'two' ? 2 : nodes.length - (ranks === 'even' ? nodes.length % 2 : 0);
  return nodes.slice(0, np ?? usual);
}
