/** Finds where the chains of waits end. Each such place is one cause, and gives one finding. */
import type { MissingProgress } from './missing-progress.ts';
import type { Trouble } from './below/troubles.ts';
import type { Collective } from './collectives.ts';
import { Graph, type NodeSet } from './graph.ts';
import { groupBy, remember } from '../collections/memo.ts';
import type { NodeState } from './node-states.ts';
import type { Observation } from './observation.ts';
import type { WaitGraph } from './wait-graph.ts';
import type { Wait } from './waits.ts';

/** `waits` are the waits that lead straight to the cause, or that make it up. */
export type Cause =
  | { type: 'knot' | 'finalized' | 'stalled'; waits: Wait[] }
  | { type: 'disagreement'; collective: Collective; waits: Wait[] }
  | { type: 'busy' | 'blocked' | 'stopped' | 'died'; ranks: number[]; waits: Wait[] }
  | { type: 'teardown'; ranks: number[]; waits: Wait[] }
  | { type: 'conflict' | 'bad-address' | 'unreachable' | 'lossy'; troubles: Trouble[]; waits: Wait[] }
  | { type: 'missing-progress'; unpolled: MissingProgress[]; waits: Wait[] };

export interface Analysis {
  causes: Cause[];
  /** The ranks that cannot move, finalized ones included. */
  stuckRanks: NodeSet;
}

export function findCauses(waitGraph: WaitGraph): Analysis {
  const { graph, nodeStates, stuck, ownerOf, waitsInto, stall, disagreements } = waitGraph;
  const stuckRanks = stuck.subarray(0, nodeStates.length);
  if (!nodeStates.includes('waiting') || !stuckRanks.includes(1)) return { causes: [], stuckRanks };
  const waiting = stuck.slice();
  const deadEnds = new Map<NodeState, number[]>();
  for (let rank = 0; rank < nodeStates.length; rank++) {
    const nodeState = nodeStates[rank] ?? 'free';
    if (nodeState === 'waiting' || nodeState === 'free') continue;
    waiting[rank] = 0;
    if (nodeState !== 'explained') remember(deadEnds, nodeState, () => []).push(rank);
  }
  for (const node of [stall, ...disagreements.keys()]) waiting[node] = 0;
  // One wait of a rank can be stuck though the rank is not.
  const mayWait = waiting.slice().fill(1, 0, nodeStates.length);
  for (let node = nodeStates.length; node < graph.size; node++)
    if (ownerOf(node) !== undefined) mayWait[node] = 1;
  const isTarget = new Uint8Array(graph.size);

  function waitersOf(nodes: number[]): number[] {
    return graph.waitersOf(nodes, mayWait);
  }
  const sharedAmong = (nodes: number[]): number[] => nodes.filter((node) => ownerOf(node) === undefined);

  /** A wait counts only if its rank is stuck: another thread, or another request, may still free it. */
  function waitsBetween(waiters: number[], targets: number[]): Wait[] {
    const waits: Wait[] = [];
    for (const node of targets) isTarget[node] = 1;
    for (const node of waiters)
      if (stuck[ownerOf(node) ?? stall]) for (const wait of waitsInto(node, isTarget)) waits.push(wait);
    for (const node of targets) isTarget[node] = 0;
    return waits;
  }

  /** Directly, or through one collective or wildcard. */
  function waitsOn(targets: number[]): Wait[] {
    if (targets.length === 0) return [];
    const all = targets.concat(sharedAmong(waitersOf(targets)));
    return waitsBetween(waitersOf(all), all);
  }

  /** Dead ends are one cause where the same collective or the same rank waits for them. */
  function groupByWaiters(targets: number[]): Iterable<number[]> {
    const neighbours = new Map<number, number[]>();
    for (const node of [...targets, ...sharedAmong(waitersOf(targets))]) {
      for (const other of waitersOf([node]).map((waiter) => ownerOf(waiter) ?? waiter)) {
        remember(neighbours, node, () => []).push(other);
        remember(neighbours, other, () => []).push(node);
      }
    }
    if (neighbours.size === 0) return [];
    const links = new Graph(graph.size);
    for (const [node, others] of neighbours) links.set(node, 'all', others);
    const groups = links.findComponents();
    return groupBy(
      targets.filter((node) => neighbours.has(node)),
      (node) => groups[node],
    ).values();
  }

  const causes: Cause[] = [];
  for (const type of ['died', 'stopped', 'busy'] as const) {
    const ranks = (deadEnds.get(type) ?? []).filter((rank) => waitersOf([rank]).length > 0);
    causes.push({ type, ranks, waits: waitsOn(ranks) });
  }
  causes.push({ type: 'stalled', waits: waitsOn([stall]) });
  for (const [node, collective] of disagreements)
    if (stuck[node]) causes.push({ type: 'disagreement', collective, waits: waitsOn([node]) });
  for (const finalized of groupByWaiters(deadEnds.get('finalized') ?? []))
    causes.push({ type: 'finalized', waits: waitsOn(finalized) });
  for (const knot of graph.findKnots(waiting)) causes.push({ type: 'knot', waits: waitsBetween(knot, knot) });

  return { causes: causes.filter((cause) => cause.waits.length > 0), stuckRanks };
}

/**
 * `MPI_Finalize` is a last collective that waits for everybody. It is kept out of the graph, where a finalized
 * rank is a dead end, and accounts here for the stalls that nothing but it is waiting on. So do the waits of linked steps.
 */
export function findFinalizeCauses(
  observation: Observation,
  { nodeStates }: WaitGraph,
  known: Cause[],
): Cause[] {
  const { step } = observation;
  const isFinalizing = (rank: number): boolean => step.ranks.state(rank) === 'finalizing';
  const finalizing = step.ranks.count('finalizing') > 0 ? observation.ranks().filter(isFinalizing) : [];
  if (finalizing.every((rank) => nodeStates[rank] === 'free') && !observation.linked.findWait()) return [];
  if (nodeStates.every((nodeState, rank) => nodeState !== 'free' && observation.hasFinalized(rank))) {
    return observation.linked.holdUpFinalize ? [] : [{ type: 'teardown', ranks: finalizing, waits: [] }];
  }
  const byState = groupBy(nodeStates.keys(), (rank) => nodeStates[rank]);
  return (['died', 'stopped', 'busy'] as const)
    .filter((type) => byState.has(type) && !known.some((cause) => cause.type === type))
    .map((type) => ({ type, ranks: byState.get(type) ?? [], waits: [] }));
}
