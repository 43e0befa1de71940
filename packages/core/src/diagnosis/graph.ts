/**
 * An AND/OR wait-for graph that knows nothing of MPI. Everything here is linear in nodes and edges, without recursion.
 * A node is a number, and a set of nodes an array of flags: with objects and maps, a large run takes ten times as long.
 */
import { zeroes } from '../collections/lists.ts';
import { groupBy } from '../collections/memo.ts';

export type Until = 'all' | 'any';
export type NodeSet = Uint8Array;

/** The neighbours of node n are `nodes[starts[n]]` up to `nodes[ends[n]]`. */
interface Adjacency {
  starts: Int32Array;
  ends: Int32Array;
  nodes: Int32Array;
}

const NONE = -1;
const ROOM_FOR_MORE = 64;

/** A node is released when all of its edges are, or any one. With no edges, `all` is free and `any` a dead end. */
export class Graph {
  size: number;
  #needsAny: Int32Array;
  readonly #edges: Adjacency;
  #edgeCount = 0;
  #reversed: Adjacency | undefined;

  /** The first nodes start out free. */
  constructor(size = 0) {
    const column = (): Int32Array => new Int32Array(size + ROOM_FOR_MORE);
    this.size = size;
    this.#needsAny = column();
    this.#edges = { starts: column(), ends: column(), nodes: column() };
  }

  add(until: Until, edges: readonly number[]): number {
    this.size++;
    this.#needsAny = withRoom(this.#needsAny, this.size);
    this.#edges.starts = withRoom(this.#edges.starts, this.size);
    this.#edges.ends = withRoom(this.#edges.ends, this.size);
    return this.set(this.size - 1, until, edges);
  }

  set(node: number, until: Until, edges: readonly number[]): number {
    this.begin(node, until, edges.length);
    for (const target of edges) this.addEdge(node, target);
    return node;
  }

  /** As `set`, with no list: the node's edges follow one by one, before any other node's. */
  begin(node: number, until: Until, edgeCount: number): void {
    const edges = this.#edges;
    if (this.#edgeCount + edgeCount > edges.nodes.length)
      edges.nodes = withRoom(edges.nodes, this.#edgeCount + edgeCount);
    this.#needsAny[node] = until === 'any' ? 1 : 0;
    edges.starts[node] = edges.ends[node] = this.#edgeCount;
    this.#reversed = undefined;
  }

  addEdge(node: number, target: number): void {
    this.#edges.nodes[this.#edgeCount++] = target;
    this.#edges.ends[node] = this.#edgeCount;
  }

  /** The nodes of `among` with an edge to any of these, each once. */
  waitersOf(nodes: readonly number[], among: NodeSet): number[] {
    const waiters: number[] = [];
    const take = (waiter: number): void => {
      if (among[waiter]) waiters.push(waiter);
      // Left out for now, so that it is not taken twice.
      among[waiter] = 0;
    };
    for (const node of nodes) visit(this.#waiters(), node, take);
    for (const waiter of waiters) among[waiter] = 1;
    return waiters;
  }

  /** The nodes that can never be released, if all outside `among` are, and every edge that leaves its group is. */
  findStuck(among?: NodeSet, groups?: Int32Array): NodeSet {
    const { starts, ends, nodes } = this.#edges;
    const stuck = among?.slice() ?? new Uint8Array(this.size).fill(1);
    const outstanding = new Int32Array(this.size);
    const released: number[] = [];
    const binds = (from: number, to: number): boolean => among?.[to] !== 0 && groups?.[from] === groups?.[to];
    for (let node = 0; node < this.size; node++) {
      if (!stuck[node]) continue;
      const start = starts[node] ?? 0;
      const count = (ends[node] ?? 0) - start;
      let binding = count;
      for (let edge = start; among && edge < start + count; edge++)
        if (!binds(node, nodes[edge] ?? 0)) binding--;
      outstanding[node] = this.#needsAny[node] ? Number(binding === count) : binding;
      if (outstanding[node] === 0) released.push(node);
    }
    const waiters = this.#waiters();
    for (const node of released) {
      stuck[node] = 0;
      for (let edge = waiters.starts[node] ?? 0; edge < (waiters.ends[node] ?? 0); edge++) {
        const waiter = waiters.nodes[edge] ?? 0;
        if (among && (!among[waiter] || !binds(waiter, node))) continue;
        outstanding[waiter] = (outstanding[waiter] ?? 0) - 1;
        if (outstanding[waiter] === 0) released.push(waiter);
      }
    }
    return stuck;
  }

  /** The starts, and the nodes of `among` that reach one through others of it. */
  findBehind(starts: readonly number[], among: NodeSet): NodeSet {
    const waiters = this.#waiters();
    const reached = new Uint8Array(this.size);
    const queue = new Int32Array(this.size + starts.length);
    let length = starts.length;
    queue.set(starts);
    for (const node of starts) reached[node] = 1;
    for (let next = 0; next < length; next++) {
      const node = queue[next] ?? 0;
      for (let edge = waiters.starts[node] ?? 0; edge < (waiters.ends[node] ?? 0); edge++) {
        const waiter = waiters.nodes[edge] ?? 0;
        if (!among[waiter] || reached[waiter]) continue;
        reached[waiter] = 1;
        queue[length++] = waiter;
      }
    }
    return reached;
  }

  /** Strongly connected components by Kosaraju's two passes. Gives each node one member of its own, or -1 outside `among`. */
  findComponents(among: NodeSet = new Uint8Array(this.size).fill(1)): Int32Array {
    const components = new Int32Array(this.size).fill(NONE);
    const open: number[] = [];
    const join = (waiter: number, node: number): void => {
      if (!among[waiter] || components[waiter] !== NONE) return;
      components[waiter] = components[node] ?? NONE;
      open.push(waiter);
    };
    for (const root of this.#finishingOrder(among).toReversed()) {
      if (components[root] !== NONE) continue;
      components[root] = root;
      for (let node: number | undefined = root; node !== undefined; node = open.pop())
        visit(this.#waiters(), node, join);
    }
    return components;
  }

  /** The cycles that would stay stuck even if everything around them were released. */
  findKnots(among: NodeSet = new Uint8Array(this.size).fill(1)): number[][] {
    const { starts, ends } = this.#edges;
    const waiting = among.slice();
    for (let node = 0; node < this.size; node++) if (starts[node] === ends[node]) waiting[node] = 0;
    this.#dropUnawaited(waiting);
    if (!waiting.includes(1)) return [];
    const around = this.findComponents(waiting);
    const sustained = this.findStuck(waiting, around);
    const components = sustained.every((isIn, node) => isIn === waiting[node])
      ? around
      : this.findComponents(sustained);
    const isOpen = new Uint8Array(this.size);
    const noteExit = (to: number, from: number): void => {
      if (sustained[to] && around[to] === around[from] && components[to] !== components[from])
        isOpen[components[from] ?? 0] = 1;
    };
    const members = listNodes(sustained);
    for (const node of members) visit(this.#edges, node, noteExit);
    const closed = members.filter((node) => !isOpen[components[node] ?? 0]);
    return [...groupBy(closed, (node) => components[node]).values()];
  }

  /** What nothing waits for is in no cycle, and that is most of a large job. */
  #dropUnawaited(among: NodeSet): void {
    const { starts, ends, nodes } = this.#edges;
    const waiters = new Int32Array(this.size);
    for (let node = 0; node < this.size; node++)
      for (let edge = starts[node] ?? 0; among[node] && edge < (ends[node] ?? 0); edge++)
        increase(waiters, nodes[edge] ?? 0, 1);
    const open: number[] = [];
    for (let root = 0; root < this.size; root++) {
      if (!among[root] || waiters[root] !== 0) continue;
      for (let node: number | undefined = root; node !== undefined; node = open.pop()) {
        among[node] = 0;
        for (let edge = starts[node] ?? 0; edge < (ends[node] ?? 0); edge++) {
          const to = nodes[edge] ?? 0;
          if (increase(waiters, to, -1) === 0 && among[to]) open.push(to);
        }
      }
    }
  }

  #finishingOrder(among: NodeSet): number[] {
    const { starts, ends, nodes } = this.#edges;
    const unvisited = among.slice();
    const nextEdges = starts.slice();
    const order: number[] = [];
    const path: number[] = [];
    for (let root = 0; root < this.size; root++) {
      if (unvisited[root]) path.push(root);
      while (path.length > 0) {
        const node = path[path.length - 1] ?? 0;
        const edge = nextEdges[node] ?? 0;
        unvisited[node] = 0;
        nextEdges[node] = edge + 1;
        if (edge === ends[node]) order.push(path.pop() ?? 0);
        else if (unvisited[nodes[edge] ?? 0]) path.push(nodes[edge] ?? 0);
      }
    }
    return order;
  }

  #waiters(): Adjacency {
    return (this.#reversed ??= reverse(this.#edges, this.size));
  }
}

export function listNodes(set: NodeSet): number[] {
  let count = 0;
  for (let node = 0; node < set.length; node++) count += set[node] ?? 0;
  const nodes = zeroes(count);
  for (let node = 0, next = 0; next < count; node++) if (set[node]) nodes[next++] = node;
  return nodes;
}

function withRoom(column: Int32Array, length: number): Int32Array {
  if (length <= column.length) return column;
  const larger = new Int32Array(2 * length);
  larger.set(column);
  return larger;
}

function visit(
  { starts, ends, nodes }: Adjacency,
  node: number,
  each: (other: number, own: number) => unknown,
): void {
  const end = ends[node] ?? 0;
  for (let edge = starts[node] ?? 0; edge < end; edge++) each(nodes[edge] ?? 0, node);
}

function increase(counts: Int32Array, node: number, by: number): number {
  return (counts[node] = (counts[node] ?? 0) + by);
}

function reverse(edges: Adjacency, size: number): Adjacency {
  const starts = new Int32Array(size + 1);
  for (let node = 0; node < size; node++)
    for (let edge = edges.starts[node] ?? 0; edge < (edges.ends[node] ?? 0); edge++)
      increase(starts, (edges.nodes[edge] ?? 0) + 1, 1);
  for (let node = 0; node < size; node++) increase(starts, node + 1, starts[node] ?? 0);
  const ends = starts.slice();
  const nodes = new Int32Array(starts[size] ?? 0);
  for (let node = 0; node < size; node++)
    for (let edge = edges.starts[node] ?? 0; edge < (edges.ends[node] ?? 0); edge++)
      nodes[increase(ends, edges.nodes[edge] ?? 0, 1) - 1] = node;
  return { starts, ends, nodes };
}
