/** Builds the wait-for graph of a run. A collective or a wildcard is one node, so the graph stays linear in ranks. */
import { blankList } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import { disagrees, type Collective } from './collectives.ts';
import { Graph } from './graph.ts';
import type { Observation } from './observation.ts';
import type { DeadEnd, NodeState } from './node-states.ts';
import type { Target, ThreadWaits, Wait, WaitFinder } from './waits.ts';

/** The first nodes are the ranks, by their numbers. */
export interface WaitGraph {
  graph: Graph;
  nodeStates: NodeState[];
  /** Of a node that is one wait. Its edge leads to what it waits for. */
  waitAt: (node: number) => Wait | undefined;
  /** Nodes that stand for the library. */
  stalls: Set<number>;
  /** Nodes that stand for a collective whose members made different calls. */
  disagreements: Map<number, Collective>;
}

export interface GraphOptions {
  observation: Observation;
  finder: WaitFinder;
  nodeStateOf: (rank: number) => NodeState;
  /** Leaves out every edge that a proof may not rest on. */
  certainOnly: boolean;
}

export const isDeadEnd = (nodeState: NodeState | undefined): nodeState is DeadEnd =>
  nodeState !== undefined && nodeState !== 'free' && nodeState !== 'waiting';

export function buildWaitGraph({ observation, finder, nodeStateOf, certainOnly }: GraphOptions): WaitGraph {
  const nodeStates = observation.ranks().map(nodeStateOf);
  const graph = new Graph(nodeStates.length);
  const free = graph.add('all', []);
  const waits = blankList<Wait>(nodeStates.length + 16);
  const stalls = new Set<number>();
  const disagreements = new Map<number, Collective>();
  const shared = new Map<unknown, number>();

  /** A damaged table can name a rank that the job does not have. */
  const rankNode = (rank: number): number => ((nodeStates[rank] ?? 'free') === 'free' ? free : rank);

  function waitNode(wait: Wait): number {
    if (certainOnly && !wait.isCertain) return free;
    const node = graph.add('all', [targetNode(wait)]);
    while (waits.length < node - free) waits.push(undefined);
    waits[node - free] = wait;
    return node;
  }

  function threadNode({ until, waits: own }: ThreadWaits): number {
    if (own.length <= 1) return own[0] ? waitNode(own[0]) : free;
    // With nothing blocked, one partner that still moves is enough to explain the wait.
    return graph.add(own.every((wait) => wait.on.type === 'library') ? 'any' : until, own.map(waitNode));
  }

  function targetNode({ on, operation, rank }: Wait): number {
    if (on.type === 'rank') return rankNode(on.rank);
    if (on.type === 'any-sender') return remember(shared, on.members, () => wildcardNode(on));
    if (on.type === 'library') {
      return observation.isOverdue(rank) && !on.hasUnknownPartners
        ? remember(shared, on.partners, () => libraryNode(on.partners))
        : free;
    }
    const { collective, surelyNeeds } = on;
    if (certainOnly && surelyNeeds === 'any')
      return remember(shared, collective.absent, () =>
        graph.add('any', [...collective.absent].map(rankNode)),
      );
    if (certainOnly && typeof surelyNeeds === 'number') return rankNode(surelyNeeds);
    const root = operation.needs === 'root' && !disagrees(collective) ? operation.peer : null;
    // A root whose tables do not list the communicator is a member all the same.
    if (
      root !== null &&
      (collective.absent.has(root) || !observation.tables(root)?.communicator(operation.comm))
    )
      return rankNode(root);
    return shared.get(collective) ?? remember(shared, collective, () => collectiveNode(collective));
  }

  function wildcardNode({ communicator, members }: Extract<Target, { type: 'any-sender' }>): number {
    if (members.unknownCount > 0) return free;
    const countsEverySend = (rank: number): boolean => {
      const tables = observation.tables(rank);
      return (
        tables?.communicator(communicator.id) !== undefined && !tables.detail.gaps.includes('peers-overflow')
      );
    };
    const senders = members.known.map((rank) =>
      certainOnly && !countsEverySend(rank) ? free : rankNode(rank),
    );
    return graph.add(
      'any',
      senders.filter((sender) => nodeStates[sender] !== 'finalized'),
    );
  }

  function collectiveNode(collective: Collective): number {
    if (!disagrees(collective))
      return graph.add('all', [...(certainOnly ? collective.surelyAbsent : collective.absent)].map(rankNode));
    // For a proof, no member may be able to move: what it sent next could end any of these calls.
    if (certainOnly && collective.members.unknownCount > 0) return free;
    const node = graph.add('any', certainOnly ? collective.members.known.map(rankNode) : []);
    disagreements.set(node, collective);
    return node;
  }

  /** A transfer can need its partner inside MPI. Only if all partners are there is the library itself suspect. */
  function libraryNode(partners: number[]): number {
    const elsewhere = partners
      .map(rankNode)
      .filter((node) => nodeStates[node] !== 'waiting' && nodeStates[node] !== 'finalized');
    const node = graph.add('any', elsewhere);
    if (elsewhere.length === 0) stalls.add(node);
    return node;
  }

  nodeStates.forEach((nodeState, rank) => {
    if (isDeadEnd(nodeState)) graph.set(rank, 'any', []);
    const threads = nodeState === 'waiting' ? finder.of(rank) : undefined;
    if (threads?.length) graph.set(rank, 'any', threads.map(threadNode));
  });
  return {
    graph,
    nodeStates,
    waitAt: (node) => (node > free ? waits[node - free] : undefined),
    stalls,
    disagreements,
  };
}
