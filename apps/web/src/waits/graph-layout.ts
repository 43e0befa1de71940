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
const PORT_INSET = 16;
const ARROW_LENGTH = 9;
/** In edges. */
const SMALL_GRAPH = 12;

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

type Waits = Pick<WaitView, 'groups' | 'edges'>;

/** The result depends on the order of the input, so a small graph gets the best of a few. */
export function layOutGraph({ groups, edges }: Waits): GraphLayout {
  const first = layOutInOrder({ groups, edges });
  const orders = [
    { groups, edges: edges.toReversed() },
    { groups: groups.toReversed(), edges },
    { groups: groups.toReversed(), edges: edges.toReversed() },
  ];
  return (edges.length <= SMALL_GRAPH ? orders : [])
    .map(layOutInOrder)
    .reduce((best, other) => (other.swerve < best.swerve ? other : best), first);
}

function layOutInOrder({ groups, edges }: Waits): GraphLayout & { swerve: number } {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ rankdir: 'BT', nodesep: 28, edgesep: 24, ranksep: 56, marginx: 4, marginy: 4 });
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
  const boxes = new Map([...groups.map(({ id }) => id), ...ends].map(boxOf));
  return {
    width,
    height,
    boxes,
    swerve: graph
      .edges()
      .reduce((sum, edge) => sum + Math.abs((graph.node(edge.v).x ?? 0) - (graph.node(edge.w).x ?? 0)), 0),
    routes: routed.map((edge, index) => {
      const { x = 0, y = 0, points = [] } = graph.edge(String(edge.from), String(edge.to), String(index));
      return {
        edge,
        path: routeOf(points.slice(1, -1), boxOf(edge.from)[1], boxOf(edge.to)[1], [...boxes.values()]),
        label: { x, y },
      };
    }),
  };
}

/** An edge leaves and enters upright, runs straight past the boxes of a row, and swerves only between rows. */
function routeOf(waypoints: Point[], from: Box, to: Box, boxes: Box[]): string {
  const direction = Math.sign(to.y - from.y);
  const portOf = ({ x, y, width, height }: Box, toward: Point | undefined, side: number): Point => {
    const reach = width / 2 - PORT_INSET;
    const offset = reach * Math.tanh(((toward?.x ?? 0) - x - width / 2) / width);
    return { x: x + width / 2 + offset, y: side > 0 ? y + height : y };
  };
  const passing = waypoints.flatMap(({ x, y }) => {
    const row = boxes.filter((box) => box.y < y && y < box.y + box.height);
    const half = (direction * Math.max(LINE_HEIGHT, ...row.map(({ height }) => height))) / 2;
    return [
      { x, y: y - half },
      { x, y: y + half },
    ];
  });
  const end = portOf(to, waypoints.at(-1), -direction);
  const points = [
    portOf(from, waypoints[0], direction),
    ...passing,
    { x: end.x, y: end.y - direction * ARROW_LENGTH },
    end,
  ];
  return points
    .map(({ x, y }, index) => {
      const before = points[index - 1];
      return before
        ? `C${before.x} ${(before.y + y) / 2} ${x} ${(before.y + y) / 2} ${x} ${y}`
        : `M${x} ${y}`;
    })
    .join('');
}
