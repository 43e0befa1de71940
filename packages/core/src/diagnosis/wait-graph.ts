/** Builds the wait-for graph of a run. A collective or a wildcard is one node, so the graph stays linear in ranks. */
import type { Collective } from './collectives.ts';
import { remember } from '../collections/memo.ts';
import type { Observation } from './observation.ts';
import type { DeadEnd, Stance } from './stances.ts';
import type { Target, ThreadWaits, Wait, WaitFinder } from './waits.ts';

export interface WaitNode {
  until: 'all' | 'any';
  edges: WaitNode[];
  rank?: number;
  /** This node is one wait, and its edge leads to what it waits for. */
  wait?: Wait;
  collective?: Collective;
  /** `stalled` stands for the library, and `disagreement` for a collective whose members made different calls. */
  deadEnd?: DeadEnd | 'stalled' | 'disagreement';
}

export interface WaitGraph {
  nodes: Set<WaitNode>;
  ranks: Map<number, WaitNode>;
}

export interface GraphOptions {
  observation: Observation;
  finder: WaitFinder;
  stanceOf: (rank: number) => Stance;
  /** Leaves out every edge that a proof may not rest on. */
  certainOnly: boolean;
}

/** Not a member of any graph, and so always released. */
const FREE: WaitNode = { until: 'all', edges: [] };

export function buildWaitGraph({ observation, finder, stanceOf, certainOnly }: GraphOptions): WaitGraph {
  const nodes = new Set<WaitNode>();
  const ranks = new Map<number, WaitNode>();
  const shared = new Map<unknown, WaitNode>();

  function add(node: WaitNode): WaitNode {
    nodes.add(node);
    return node;
  }

  const rankNode = (rank: number): WaitNode => ranks.get(rank) ?? FREE;

  function threadNode({ until, waits }: ThreadWaits): WaitNode {
    const edges = waits.map((wait) =>
      certainOnly && !wait.isCertain ? FREE : add({ until: 'all', edges: [targetNode(wait)], wait }),
    );
    const isUpToLibrary = waits.every((wait) => wait.on.type === 'library');
    // With nothing blocked, one partner that still moves is enough to explain the wait.
    return edges.length === 0 ? FREE : add({ until: isUpToLibrary ? 'any' : until, edges });
  }

  function targetNode({ on, operation, rank }: Wait): WaitNode {
    if (on.type === 'rank') return rankNode(on.rank);
    if (on.type === 'any-sender') return remember(shared, on.communicator.id, () => wildcardNode(on));
    if (on.type === 'library') {
      return observation.isOverdue(rank)
        ? remember(shared, on.partners, () => libraryNode(on.partners))
        : FREE;
    }
    const { collective } = on;
    const root = operation.needs === 'root' && collective.camps.length <= 1 ? operation.peer : null;
    if (root !== null && collective.absent.has(root)) return rankNode(root);
    return remember(shared, collective, () => collectiveNode(collective));
  }

  function wildcardNode({ communicator, members }: Extract<Target, { type: 'any-sender' }>): WaitNode {
    const countsEverySend = (rank: number): boolean => {
      const tables = observation.tables(rank);
      return (
        tables?.communicator(communicator.id) !== undefined && !tables.detail.gaps.includes('peers-overflow')
      );
    };
    const senders = members.map((rank) => (certainOnly && !countsEverySend(rank) ? FREE : rankNode(rank)));
    return add({ until: 'any', edges: senders.filter((sender) => sender.deadEnd !== 'finalized') });
  }

  function collectiveNode(collective: Collective): WaitNode {
    if (collective.camps.length > 1) {
      // For a proof, no member may be able to move: what it sent next could end any of these calls.
      return add({
        until: 'any',
        edges: certainOnly ? collective.members.map(rankNode) : [],
        deadEnd: 'disagreement',
        collective,
      });
    }
    const absent = certainOnly ? collective.surelyAbsent : collective.absent;
    return add({ until: 'all', edges: [...absent].map(rankNode), collective });
  }

  /** A transfer can need its partner inside MPI. Only if all partners are there is the library itself suspect. */
  function libraryNode(partners: number[]): WaitNode {
    const elsewhere = partners
      .map(rankNode)
      .filter((node) => node === FREE || (node.deadEnd && node.deadEnd !== 'finalized'));
    return add(
      elsewhere.length > 0
        ? { until: 'any', edges: elsewhere }
        : { until: 'any', edges: [], deadEnd: 'stalled' },
    );
  }

  for (const rank of observation.ranks()) {
    const stance = stanceOf(rank);
    if (stance === 'free') continue;
    ranks.set(
      rank,
      add(
        stance === 'waiting'
          ? { until: 'any', edges: [], rank }
          : { until: 'any', edges: [], rank, deadEnd: stance },
      ),
    );
  }
  for (const [rank, node] of ranks) {
    if (node.deadEnd) continue;
    const threads = finder.of(rank);
    node.edges = threads.length > 0 ? threads.map(threadNode) : [FREE];
  }
  return { nodes, ranks };
}
