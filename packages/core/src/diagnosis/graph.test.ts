import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Graph, listNodes } from './graph.ts';

interface Node {
  id: number;
  until: 'all' | 'any';
  edges: Node[];
}

const SETTINGS = { seed: 7, numRuns: 1000 };

const graphs = fc
  .array(
    fc.record({ until: fc.constantFrom('all', 'any'), targets: fc.array(fc.nat(8), { maxLength: 3 }) }),
    {
      maxLength: 8,
    },
  )
  .map((rows) => {
    const nodes = rows.map(({ until }, id): Node => ({ id, until, edges: [] }));
    const outside: Node = { id: -1, until: 'all', edges: [] };
    rows.forEach(({ targets }, id) => (nodes.at(id)!.edges = targets.map((to) => nodes[to] ?? outside)));
    return new Set(nodes);
  });

const ids = (nodes: Iterable<Node>) => [...nodes].map(({ id }) => id).toSorted((a, b) => a - b);

/** The graph of the nodes, with one more that stands for all outside them. */
function graphOf(nodes: Set<Node>) {
  const list = [...nodes];
  const graph = new Graph(list.length + 1);
  for (const { id, until, edges } of list)
    graph.set(
      id,
      until,
      edges.map((to) => (to.id < 0 ? list.length : to.id)),
    );
  return { graph, named: (numbers: number[]) => new Set(numbers.map((id) => list[id])) };
}

function stuckByBruteForce(nodes: Set<Node>): Set<Node> {
  const isFree = (node: Node) => !nodes.has(node);
  const left = [...nodes].filter(
    ({ until, edges }) => !(until === 'all' ? edges.every(isFree) : edges.some(isFree)),
  );
  return left.length === nodes.size ? nodes : stuckByBruteForce(new Set(left));
}

function reaches(from: Node, to: Node, seen = new Set<Node>()): boolean {
  return from === to || (!seen.has(from) && from.edges.some((next) => reaches(next, to, seen.add(from))));
}

test('the stuck nodes are those that repeated releasing leaves', () => {
  fc.assert(
    fc.property(
      graphs,
      (nodes) =>
        void expect(listNodes(graphOf(nodes).graph.findStuck())).toEqual(ids(stuckByBruteForce(nodes))),
    ),
    SETTINGS,
  );
});

test('a component is the nodes that reach one another', () => {
  fc.assert(
    fc.property(graphs, (nodes) => {
      const components = graphOf(nodes).graph.findComponents();
      for (const node of nodes) {
        const mutual = [...nodes].filter((other) => reaches(node, other) && reaches(other, node));
        expect(ids([...nodes].filter(({ id }) => components[id] === components[node.id]))).toEqual(
          ids(mutual),
        );
      }
    }),
    SETTINGS,
  );
});

test('a knot is stuck on its own, and every stuck node leads to a knot or a dead end', () => {
  fc.assert(
    fc.property(graphs, (nodes) => {
      const { graph, named } = graphOf(nodes);
      const stuck = named(listNodes(graph.findStuck()));
      const knots = graph.findKnots(graph.findStuck()).map(named);
      for (const knot of knots) expect(ids(stuckByBruteForce(knot))).toEqual(ids(knot));
      const ends = [...stuck].filter(
        (node) => node.edges.length === 0 || knots.some((knot) => knot.has(node)),
      );
      expect(ids([...stuck].filter((node) => !ends.some((end) => reaches(node, end))))).toEqual([]);
    }),
    SETTINGS,
  );
});

test('a long cycle does not overflow the stack', () => {
  const nodes = Array.from({ length: 50_000 }, (_, id): Node => ({ id, until: 'all', edges: [] }));
  nodes.forEach((node, id) => node.edges.push(nodes.at((id + 1) % nodes.length)!));
  expect(
    graphOf(new Set(nodes))
      .graph.findKnots()
      .map((knot) => knot.length),
  ).toEqual([50_000]);
});
