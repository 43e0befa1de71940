/** Places the wait-for graph, in CSS pixels. Arrows point up, so that those whom everybody waits for are on top. */
import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';
import {
  formatBytes,
  formatWildcard,
  printable,
  type WaitEdge,
  type WaitEnd,
  type WaitView,
} from '@rankwatch/core';

const GROUP = { width: 216, height: 82 };
const END = { width: 150, height: 34 };
const LINE_HEIGHT = 18;
const CHARACTER_WIDTH = 7;

export type NodeId = number | WaitEnd;
export type Box = Point & { width: number; height: number };

export interface GraphLayout {
  width: number;
  height: number;
  boxes: Map<NodeId, Box>;
  /** A group's waits on its own ranks are written in its box, and have no route. */
  routes: { edge: WaitEdge; path: string; label: Point }[];
}

/** `tag 5 · 4 KiB`. */
export function describeMessage({ tag, bytes }: WaitEdge): string {
  const parts = [
    tag === 'several' ? 'several tags' : tag !== null && `tag ${formatWildcard(tag)}`,
    bytes === 'several' ? 'several sizes' : bytes !== null && formatBytes(bytes),
  ];
  return parts.filter(Boolean).join(' · ');
}

export function layOutGraph({ groups, edges }: Pick<WaitView, 'groups' | 'edges'>): GraphLayout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: 'BT', nodesep: 28, edgesep: 16, ranksep: 36, marginx: 4, marginy: 4 });
  const ends = new Set(edges.flatMap(({ to }) => (typeof to === 'string' ? to : [])));
  for (const { id } of groups) {
    const loops = edges.filter(({ from, to }) => from === id && to === id).length;
    graph.setNode(String(id), { ...GROUP, height: GROUP.height + loops * LINE_HEIGHT });
  }
  for (const end of ends) graph.setNode(end, { ...END });
  const routed = edges.filter(({ from, to }) => from !== to);
  routed.forEach((edge, index) => {
    const lines = [printable(edge.call), describeMessage(edge)].filter(Boolean);
    const width = Math.max(...lines.map(({ length }) => length)) * CHARACTER_WIDTH + 12;
    const label: EdgeLabel = {
      width,
      height: lines.length * LINE_HEIGHT,
      labelpos: 'c',
      weight: edge.isInCycle ? 4 : 1,
    };
    graph.setEdge(String(edge.from), String(edge.to), label, String(index));
  });
  layout(graph);

  const boxOf = (id: NodeId): [NodeId, Box] => {
    const { x = 0, y = 0, width, height } = graph.node(String(id));
    return [id, { x: x - width / 2, y: y - height / 2, width, height }];
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: new Map([...groups.map(({ id }) => id), ...ends].map(boxOf)),
    routes: routed.map((edge, index) => {
      const { x = 0, y = 0, points = [] } = graph.edge(String(edge.from), String(edge.to), String(index));
      return { edge, path: smoothPath(points), label: { x, y } };
    }),
  };
}

/** Rounds each corner off, between the middles of its two sides. */
function smoothPath(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const [before, after] = [points[index - 1], points[index + 1]];
      if (!before || !after) return `${before ? 'L' : 'M'}${x} ${y}`;
      return `L${(before.x + x) / 2} ${(before.y + y) / 2}Q${x} ${y} ${(after.x + x) / 2} ${(after.y + y) / 2}`;
    })
    .join('');
}
