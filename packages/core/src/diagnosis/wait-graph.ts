/** Builds the wait-for graph of a run. A collective or a wildcard is one node, so the graph stays linear in ranks. */
import { keep } from '../collections/lists.ts';
import { remember } from '../collections/memo.ts';
import type { Operation } from '../model/operation.ts';
import { shiftRank } from '../outlines/relative.ts';
import { disagrees, type Collective } from './collectives.ts';
import { Graph, type NodeSet, type Until } from './graph.ts';
import type { Observation } from './observation.ts';
import type { NodeState } from './node-states.ts';
import { isCollective } from './phrases.ts';
import type { WaitFinder } from './wait-finder.ts';
import type { Target, ThreadWaits, Wait } from './waits.ts';

/** The first nodes are the ranks, by their numbers. */
export interface WaitGraph {
  graph: Graph;
  nodeStates: NodeState[];
  /** The nodes that can never be released. */
  stuck: NodeSet;
  /** The rank of a node that stands for a rank or one of its threads. Each edge of such a node is one wait. */
  ownerOf: (node: number) => number | undefined;
  /** The waits of such a node whose edges lead to one of the targets. */
  waitsInto: (node: number, targets: NodeSet) => Wait[];
  /** The node that stands for the library. */
  stall: number;
  /** Nodes that stand for a collective whose members made different calls. */
  disagreements: Map<number, Collective>;
}

export interface GraphOptions {
  observation: Observation;
  finder: WaitFinder;
  nodeStates: NodeState[];
  /** Leaves out every edge that a proof may not rest on. */
  certainOnly: boolean;
}

/** The edges of every thread that is like this one: to the same nodes, and to peers that are counted from its own rank. */
interface SharedEdges {
  until: Until;
  fixed: number[];
  offsets: number[];
}

export function buildWaitGraph({ observation, finder, nodeStates, certainOnly }: GraphOptions): WaitGraph {
  const size = nodeStates.length;
  const graph = new Graph(size);
  const free = graph.add('all', []);
  const stall = graph.add('any', []);
  /** Of ranks that have several threads in MPI. */
  const threadNodes = new Map<number, { rank: number; thread: ThreadWaits }>();
  const disagreements = new Map<number, Collective>();
  const shared = new Map<unknown, number>();

  /** A damaged table can name a rank that the job does not have. */
  const rankNode = (rank: number): number => ((nodeStates[rank] ?? 'free') === 'free' ? free : rank);

  const peerNode = (peer: number, shift: number): number =>
    rankNode(shift === 0 ? peer : shiftRank(peer, shift, size));
  const sharedEdges = new Map<ThreadWaits, SharedEdges | undefined>();
  /** Most ranks wait as the one before does. */
  const last: { thread?: ThreadWaits; edges?: SharedEdges | undefined; on?: Target; node: number } = {
    node: free,
  };

  /** `wait` is the rank's own, or its model's. */
  function targetNode(wait: Wait, rank: number): number {
    const { on, operation } = wait;
    if (certainOnly && !wait.isCertain) return free;
    if (on.type === 'rank') return peerNode(on.rank, rank - wait.rank);
    if (on.type === 'any-sender') return remember(shared, on.members, () => wildcardNode(on));
    if (on.type === 'collective') {
      if (on !== last.on) Object.assign(last, { on, node: absenteeNode(on, operation) });
      return last.node;
    }
    if (!observation.isOverdue(rank) || on.hasUnknownPartners) return free;
    const [partner] = on.partners;
    if (partner === undefined) return stall;
    if (on.partners.length > 1 || isCollective(operation))
      return remember(shared, on.partners, () => libraryNode(on.partners));
    const node = peerNode(partner, rank - wait.rank);
    return isElsewhere(node) ? node : stall;
  }

  function absenteeNode(on: Extract<Target, { type: 'collective' }>, operation: Operation): number {
    const { collective, surelyNeeds } = on;
    if (certainOnly && surelyNeeds === 'any')
      return remember(shared, collective.absent, () =>
        graph.add('any', [...collective.absent].map(rankNode)),
      );
    if (certainOnly && typeof surelyNeeds === 'number') return rankNode(surelyNeeds);
    const root = operation.needs === 'root' && !disagrees(collective) ? operation.peer : null;
    // A root whose tables do not list the communicator is a member all the same.
    if (root !== null && (collective.absent.has(root) || !observation.entry(root, operation.comm)))
      return rankNode(root);
    return shared.get(collective) ?? remember(shared, collective, () => collectiveNode(collective));
  }

  function wildcardNode({ communicator, members }: Extract<Target, { type: 'any-sender' }>): number {
    if (members.unknownCount > 0) return free;
    const countsEverySend = (rank: number): boolean =>
      observation.entry(rank, communicator.id) !== undefined &&
      !observation.traits(rank)?.gaps.includes('peers-overflow');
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
    const elsewhere = partners.map(rankNode).filter(isElsewhere);
    return elsewhere.length > 0 ? graph.add('any', elsewhere) : stall;
  }

  function isElsewhere(node: number): boolean {
    return nodeStates[node] !== 'waiting' && nodeStates[node] !== 'finalized';
  }

  function setThread(node: number, rank: number, thread: ThreadWaits): number {
    const { waits } = thread;
    const edges = waits[0] !== undefined && waits[0].rank !== rank ? sharedEdgesOf(thread) : undefined;
    if (!edges)
      return graph.set(
        node,
        untilOf(thread),
        waits.map((wait) => targetNode(wait, rank)),
      );
    const { until, fixed, offsets } = edges;
    graph.begin(node, until, waits.length);
    for (const target of fixed) graph.addEdge(node, target);
    for (const offset of offsets)
      graph.addEdge(node, rankNode(rank + offset < size ? rank + offset : rank + offset - size));
    return node;
  }

  /** Nothing where the edges take a look at each rank's peers. */
  function sharedEdgesOf(thread: ThreadWaits): SharedEdges | undefined {
    if (thread === last.thread) return last.edges;
    if (!sharedEdges.has(thread)) {
      const toPeer = (wait: Wait): boolean => wait.on.type === 'rank' && (wait.isCertain || !certainOnly);
      const isForAll = thread.waits.every(
        ({ on, operation }) => on.type !== 'library' || isCollective(operation),
      );
      const fixed = thread.waits.filter((wait) => !toPeer(wait)).map((wait) => targetNode(wait, wait.rank));
      const offsets = thread.waits
        .filter(toPeer)
        .flatMap(({ on, rank }) => (on.type === 'rank' ? shiftRank(on.rank, -rank, size) : []));
      sharedEdges.set(thread, isForAll ? { until: untilOf(thread), fixed, offsets } : undefined);
    }
    last.thread = thread;
    return (last.edges = sharedEdges.get(thread));
  }

  function threadNode(rank: number, thread: ThreadWaits): number {
    const node = graph.add('all', []);
    threadNodes.set(node, { rank, thread });
    return setThread(node, rank, thread);
  }

  for (let rank = 0; rank < size; rank++) {
    const nodeState = nodeStates[rank];
    if (nodeState !== 'waiting') {
      if (nodeState !== 'free') graph.begin(rank, 'any', 0);
      continue;
    }
    const { threads } = finder.modelOf(rank);
    if (threads.length > 1)
      graph.set(
        rank,
        'any',
        threads.map((thread) => threadNode(rank, thread)),
      );
    else if (threads[0]) setThread(rank, rank, threads[0]);
  }

  const ownerOf = (node: number): number | undefined => (node < free ? node : threadNodes.get(node)?.rank);
  function waitsInto(node: number, targets: NodeSet): Wait[] {
    const rank = ownerOf(node);
    if (rank === undefined) return [];
    const { threads } = finder.modelOf(rank);
    const thread = threads.length === 1 ? threads[0] : threadNodes.get(node)?.thread;
    return finder.shift(
      keep(thread?.waits ?? [], (wait) => targets[targetNode(wait, rank)] === 1),
      rank,
    );
  }
  return { graph, nodeStates, stuck: graph.findStuck(), ownerOf, waitsInto, stall, disagreements };
}

/** With nothing blocked, one partner that still moves is enough to explain the wait. A thread with no waits is free. */
function untilOf({ until, waits }: ThreadWaits): Until {
  if (waits.length <= 1) return 'all';
  return waits.every((wait) => wait.on.type === 'library') ? 'any' : until;
}
