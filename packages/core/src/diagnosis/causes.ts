/** Finds where the chains of waits end. Each such place is one cause, and gives one finding. */
import type { Neglect } from './below/neglect.ts';
import type { Trouble } from './below/troubles.ts';
import type { Collective } from './collectives.ts';
import { findGroups, findKnots, findStuck, reverseEdges } from './graph.ts';
import { groupBy } from '../collections/memo.ts';
import type { Observation } from './observation.ts';
import type { WaitGraph, WaitNode } from './wait-graph.ts';
import type { Wait } from './waits.ts';

/** `waits` are the waits that lead straight to the cause, or that make it up. */
export type Cause =
  | { type: 'knot' | 'finalized' | 'stalled'; waits: Wait[] }
  | { type: 'disagreement'; collective: Collective; waits: Wait[] }
  | { type: 'busy' | 'stopped' | 'died'; ranks: number[]; waits: Wait[] }
  | { type: 'teardown'; ranks: number[]; waits: Wait[] }
  | { type: 'conflict' | 'bad-address' | 'unreachable' | 'lossy'; troubles: Trouble[]; waits: Wait[] }
  | { type: 'neglect'; neglects: Neglect[]; waits: Wait[] };

export interface Analysis {
  causes: Cause[];
  /** The ranks that cannot move, finalized ones included. */
  stuckRanks: Set<number>;
}

const waitsOf = (nodes: Iterable<WaitNode>): Wait[] => [...nodes].flatMap((node) => node.wait ?? []);
const ranksOf = (nodes: Iterable<WaitNode>): number[] => [...nodes].flatMap((node) => node.rank ?? []);

export function findCauses(graph: WaitGraph): Analysis {
  const stuck = findStuck(graph.nodes);
  const waiters = reverseEdges([...stuck].filter((node) => !node.deadEnd));
  const waitersOf = (nodes: Iterable<WaitNode>): WaitNode[] => [
    ...new Set([...nodes].flatMap((node) => waiters.get(node) ?? [])),
  ];
  const stuckWaits = new Set(waitsOf([...stuck].filter((node) => isHeldUp(node))));

  /** A wait counts only if its rank is stuck: another thread, or another request, may still free it. */
  function isHeldUp({ wait }: WaitNode): boolean {
    const node = wait && graph.ranks.get(wait.rank);
    return node !== undefined && stuck.has(node);
  }

  /** Directly, or through one collective or wildcard. */
  function waitsOn(targets: WaitNode[]): Wait[] {
    const direct = waitersOf(targets);
    const through = waitersOf(direct.filter((node) => !node.wait));
    return waitsOf([...direct, ...through]).filter((wait) => stuckWaits.has(wait));
  }

  /** Dead ends are one cause where the same collective or the same rank waits for them. */
  function groupByWaiters(targets: WaitNode[]): Iterable<WaitNode[]> {
    const linksOf = (node: WaitNode): [WaitNode | number, WaitNode | number][] =>
      (waiters.get(node) ?? []).map((waiter) => [node, waiter.wait?.rank ?? waiter]);
    const shared = waitersOf(targets).filter((node) => !node.wait);
    const groups = findGroups([...targets, ...shared].flatMap(linksOf));
    return groupBy(targets, (node) => groups.get(node)).values();
  }

  const deadEnds = groupBy(stuck, (node) => node.deadEnd);
  const causes: Cause[] = [];
  for (const type of ['died', 'stopped', 'busy'] as const) {
    const awaited = (deadEnds.get(type) ?? []).filter((node) => waiters.has(node));
    causes.push({ type, ranks: ranksOf(awaited), waits: waitsOn(awaited) });
  }
  causes.push({ type: 'stalled', waits: waitsOn(deadEnds.get('stalled') ?? []) });
  for (const node of deadEnds.get('disagreement') ?? []) {
    if (node.collective)
      causes.push({ type: 'disagreement', collective: node.collective, waits: waitsOn([node]) });
  }
  for (const finalized of groupByWaiters(deadEnds.get('finalized') ?? []))
    causes.push({ type: 'finalized', waits: waitsOn(finalized) });
  for (const knot of findKnots(new Set(deadEnds.get(undefined))))
    causes.push({ type: 'knot', waits: waitsOf(knot) });

  return { causes: causes.filter((cause) => cause.waits.length > 0), stuckRanks: new Set(ranksOf(stuck)) };
}

/**
 * `MPI_Finalize` is a last collective that waits for everybody. It is kept out of the graph, where a finalized
 * rank is a dead end, and accounts here for the stalls that nothing but it is waiting on.
 */
export function findFinalizeCauses(observation: Observation, graph: WaitGraph, known: Cause[]): Cause[] {
  const { run } = observation;
  const finalizing = observation.ranks().filter((rank) => run.ranks.state(rank) === 'finalizing');
  const byDeadEnd = groupBy(graph.ranks.values(), (node) => node.deadEnd);
  if (!finalizing.some((rank) => graph.ranks.has(rank))) return [];
  if (observation.ranks().every((rank) => observation.hasFinalized(rank) && graph.ranks.has(rank))) {
    return [{ type: 'teardown', ranks: finalizing, waits: [] }];
  }
  return (['died', 'stopped', 'busy'] as const)
    .filter((type) => byDeadEnd.has(type) && !known.some((cause) => cause.type === type))
    .map((type) => ({ type, ranks: ranksOf(byDeadEnd.get(type) ?? []), waits: [] }));
}
