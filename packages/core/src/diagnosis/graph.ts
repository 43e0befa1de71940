/** An AND/OR wait-for graph that knows nothing of MPI. Everything here is linear in nodes and edges, without recursion. */
import { remember } from '../collections/memo.ts';

/** A node is released when all of its edges are, or any one. With no edges, `all` is free and `any` a dead end. */
export interface GraphNode<Node> {
  until: 'all' | 'any';
  edges: Node[];
}

export function reverseEdges<Node extends GraphNode<Node>>(nodes: Iterable<Node>): Map<Node, Node[]> {
  const waiters = new Map<Node, Node[]>();
  for (const node of nodes) {
    for (const target of node.edges) remember(waiters, target, () => []).push(node);
  }
  return waiters;
}

/** The nodes that can never be released, if all nodes outside `nodes`, and all edges that are not `binding`, are. */
export function findStuck<Node extends GraphNode<Node>>(
  nodes: ReadonlySet<Node>,
  isBinding: (from: Node, to: Node) => boolean = () => true,
): Set<Node> {
  const stuck = new Set(nodes);
  const waiters = new Map<Node, Node[]>();
  const outstanding = new Map<Node, number>();
  const released: Node[] = [];
  for (const node of nodes) {
    const binding = node.edges.filter((target) => nodes.has(target) && isBinding(node, target));
    for (const target of binding) remember(waiters, target, () => []).push(node);
    outstanding.set(node, node.until === 'all' ? binding.length : 1);
    if (node.until === 'all' ? binding.length === 0 : binding.length < node.edges.length) released.push(node);
  }
  for (const node of released) {
    if (!stuck.delete(node)) continue;
    for (const waiter of waiters.get(node) ?? []) {
      const left = (outstanding.get(waiter) ?? 0) - 1;
      outstanding.set(waiter, left);
      if (left === 0) released.push(waiter);
    }
  }
  return stuck;
}

/** Every node that `starts` reach through `next`, themselves included. */
export function reach<Node>(starts: Iterable<Node>, next: (node: Node) => Iterable<Node>): Set<Node> {
  const reached = new Set(starts);
  for (const node of reached) {
    for (const other of next(node)) reached.add(other);
  }
  return reached;
}

/** Maps each node to all that a chain of links joins it with, in either direction. */
export function findGroups<Node>(links: Iterable<[Node, Node]>): Map<Node, Set<Node>> {
  const neighbours = new Map<Node, Node[]>();
  for (const [one, other] of links) {
    remember(neighbours, one, () => []).push(other);
    remember(neighbours, other, () => []).push(one);
  }
  const groups = new Map<Node, Set<Node>>();
  for (const root of neighbours.keys()) {
    if (groups.has(root)) continue;
    const group = reach([root], (node) => neighbours.get(node) ?? []);
    for (const node of group) groups.set(node, group);
  }
  return groups;
}

/** Strongly connected components by Kosaraju's two passes. Maps each node to its component. */
export function findComponents<Node extends GraphNode<Node>>(nodes: ReadonlySet<Node>): Map<Node, Set<Node>> {
  const waiters = reverseEdges(nodes);
  const components = new Map<Node, Set<Node>>();
  for (const root of finishingOrder(nodes).toReversed()) {
    if (components.has(root)) continue;
    const component = reach([root], (node) =>
      (waiters.get(node) ?? []).filter((other) => !components.has(other)),
    );
    for (const node of component) components.set(node, component);
  }
  return components;
}

function finishingOrder<Node extends GraphNode<Node>>(nodes: ReadonlySet<Node>): Node[] {
  const unvisited = new Set(nodes);
  const order: Node[] = [];
  for (const root of nodes) {
    const path = unvisited.delete(root) ? [{ node: root, nextEdge: 0 }] : [];
    for (let step = path.at(-1); step; step = path.at(-1)) {
      const target = step.node.edges[step.nextEdge++];
      if (target === undefined) {
        order.push(step.node);
        path.pop();
      } else if (unvisited.delete(target)) {
        path.push({ node: target, nextEdge: 0 });
      }
    }
  }
  return order;
}

/** The cycles that would stay stuck even if everything around them were released. */
export function findKnots<Node extends GraphNode<Node>>(nodes: ReadonlySet<Node>): Set<Node>[] {
  const waiting = new Set([...nodes].filter((node) => node.edges.length > 0));
  const around = findComponents(waiting);
  const selfSustaining = findStuck(waiting, (from, to) => around.get(from) === around.get(to));
  const isClosed = (knot: Set<Node>): boolean =>
    [...knot].every((node) =>
      node.edges.every(
        (to) => knot.has(to) || !selfSustaining.has(to) || around.get(to) !== around.get(node),
      ),
    );
  return [...new Set(findComponents(selfSustaining).values())].filter(isClosed);
}
