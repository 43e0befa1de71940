/** The wait-for graph for people: like ranks are one node, so that it has a handful in a run of any size. */
import { groupBy, remember } from '../../collections/memo.ts';
import { findComponents } from '../../diagnosis/graph.ts';
import { formatHostlist } from '../../formats/hostlist.ts';
import { formatRanks } from '../../formats/ranks.ts';
import { truncate } from '../../formats/text.ts';
import { isOpen } from '../../model/finding.ts';
import type { ShownState } from '../../model/summary.ts';
import { culpritsOf, hostOf, shownStateOf, type RunState } from '../../state/run-state.ts';
import { findArrows, type Arrow, type WaitEnd } from './arrows.ts';

/** More culprits than this are folded like the rest. */
const CULPRITS_APART = 6;
const MAX_NODES = 16;
const MAX_EDGES = 48;

export interface WaitGroup {
  /** Its first rank. */
  id: number;
  ranks: string;
  count: number;
  hosts: string;
  state: ShownState;
  call: string | null;
  site: string | null;
  isCulprit: boolean;
  isSelected: boolean;
}

export interface WaitEdge {
  from: number;
  to: number | WaitEnd;
  call: string;
  /** Null where the waits have none, and `several` where they differ. */
  tag: number | 'several' | null;
  bytes: number | 'several' | null;
  isTransfer: boolean;
  isInCycle: boolean;
}

export interface WaitView {
  groups: WaitGroup[];
  edges: WaitEdge[];
  /** Ranks in groups that did not fit. */
  omittedRanks: number;
  /** Waiting ranks with no tables, which are grouped by their call alone. */
  ranksWithoutTables: number;
}

type Groups = Map<number, number[]>;

export function waitView(run: RunState, selected?: number): WaitView {
  const arrowsOf = findArrows(run);
  const arrows = Array.from({ length: run.ranks.size }, (_, rank) => arrowsOf(rank));
  const culprits = culpritsOf(run);
  const all = foldRanks(run, arrows, culprits);
  const allEdges = joinGroups(all, arrows, culprits);
  const shown = nearestFirst(all, allEdges, culprits).slice(0, MAX_NODES);
  const edges = allEdges
    .filter(({ from, to }) => shown.includes(from) && (typeof to === 'string' || shown.includes(to)))
    .toSorted((a, b) => shown.indexOf(a.from) - shown.indexOf(b.from))
    .slice(0, MAX_EDGES);
  const groups = shown.map((id) => describeGroup(run, all.get(id) ?? [], culprits, selected));
  return {
    groups,
    edges: markCycles(run, groups, edges),
    omittedRanks: run.ranks.size - groups.reduce((sum, { count }) => sum + count, 0),
    ranksWithoutTables: arrows.filter((each) => each === undefined).length,
  };
}

/** Ranks are alike in one state at one call. Those that wait on a culprit itself are told from those further back. */
function foldRanks(run: RunState, arrows: (Arrow[] | undefined)[], culprits: Set<number>): Groups {
  const isApart = culprits.size <= CULPRITS_APART;
  const blameOf = (rank: number): string => (culprits.has(rank) ? `culprit ${isApart ? rank : ''}` : '');
  const groups = groupBy(arrows.keys(), (rank) => {
    const state = shownStateOf(run, rank);
    const place = hasCall(state) ? `${run.ranks.call(rank)} ${run.ranks.site(rank)}` : '';
    const [peer] = (arrows[rank] ?? []).flatMap(({ to, call }) =>
      typeof to !== 'string' && to.length === 1 && /send|recv/i.test(call) && culprits.has(to[0] ?? -1)
        ? to
        : [],
    );
    return `${state} ${place} ${blameOf(rank)} > ${peer === undefined ? '' : blameOf(peer)}`;
  });
  return new Map([...groups.values()].map((ranks) => [ranks[0] ?? 0, ranks]));
}

const hasCall = (state: ShownState): boolean =>
  state !== 'running' && state !== 'finished' && state !== 'unknown';

/** A collective lacks all who wait behind a culprit too. Its arrow is drawn only to the culprits, if it lacks any. */
function joinGroups(groups: Groups, arrows: (Arrow[] | undefined)[], culprits: Set<number>): WaitEdge[] {
  const groupOf = new Int32Array(arrows.length);
  for (const [id, ranks] of groups) for (const rank of ranks) groupOf[rank] = id;
  const targets = new Map<readonly number[], number[]>();
  const groupsOf = (ranks: readonly number[]): number[] => {
    const blamed = ranks.filter((rank) => culprits.has(rank));
    return [...new Set((blamed.length > 0 ? blamed : ranks).flatMap((rank) => groupOf[rank] ?? []))].slice(
      0,
      MAX_NODES,
    );
  };
  const targetsOf = ({ to }: Arrow): (number | WaitEnd)[] =>
    typeof to === 'string' ? [to] : remember(targets, to, () => groupsOf(to));

  const edges = new Map<string, WaitEdge>();
  arrows.forEach((ofRank, rank) => {
    const from = groupOf[rank] ?? 0;
    for (const arrow of ofRank ?? []) {
      const { call, tag, bytes, isTransfer } = arrow;
      for (const to of targetsOf(arrow)) {
        const edge = remember(edges, `${from} ${to} ${call} ${isTransfer}`, () => ({
          from,
          to,
          call,
          tag,
          bytes,
          isTransfer,
          isInCycle: false,
        }));
        if (edge.tag !== tag) edge.tag = 'several';
        if (edge.bytes !== bytes) edge.bytes = 'several';
      }
    }
  });
  return [...edges.values()];
}

/** Culprits, then the groups that edges join to them, then the others by size. */
function nearestFirst(groups: Groups, edges: WaitEdge[], culprits: Set<number>): number[] {
  const near = new Set([...groups.keys()].filter((id) => culprits.has(id)));
  for (const id of near) {
    if (near.size >= MAX_NODES) break;
    for (const { from, to } of edges) {
      if (to === id) near.add(from);
      if (from === id && typeof to === 'number') near.add(to);
    }
  }
  const bySize = [...groups].toSorted(([, a], [, b]) => b.length - a.length).map(([id]) => id);
  return [...new Set([...near, ...bySize])];
}

function describeGroup(run: RunState, ranks: number[], culprits: Set<number>, selected?: number): WaitGroup {
  const [id = 0] = ranks;
  const state = shownStateOf(run, id);
  return {
    id,
    ranks: formatRanks(ranks, 4),
    count: ranks.length,
    hosts: truncate(formatHostlist([...new Set(ranks.flatMap((rank) => hostOf(run, rank)?.name ?? []))]), 80),
    state,
    call: hasCall(state) ? run.ranks.call(id) : null,
    site: hasCall(state) ? run.ranks.site(id) : null,
    isCulprit: culprits.has(id),
    isSelected: selected !== undefined && ranks.includes(selected),
  };
}

/** Folding can close a cycle that the ranks do not have, so one through a folded group takes a finding's word. */
function markCycles({ findings }: RunState, groups: WaitGroup[], edges: WaitEdge[]): WaitEdge[] {
  interface Node {
    until: 'all';
    edges: Node[];
  }
  const isDeadlock = findings.some((finding) => isOpen(finding) && finding.kind === 'deadlock');
  const members = groups.filter(
    ({ isCulprit, count }) => (isCulprit || !isDeadlock) && (count === 1 || isDeadlock),
  );
  const nodes = new Map<unknown, Node>(members.map(({ id }) => [id, { until: 'all', edges: [] }]));
  const endsOf = ({ from, to, isTransfer }: WaitEdge): (Node | undefined)[] =>
    isTransfer || !findings.some(isOpen) ? [] : [nodes.get(from), nodes.get(to)];
  for (const [from, to] of edges.map(endsOf)) if (to) from?.edges.push(to);
  const components = findComponents(new Set(nodes.values()));
  return edges.map((edge) => {
    const [from, to] = endsOf(edge);
    return { ...edge, isInCycle: !!from && !!to && components.get(from) === components.get(to) };
  });
}
