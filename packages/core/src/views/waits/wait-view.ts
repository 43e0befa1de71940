/** The wait-for graph for people: like ranks are one node, so that it has a handful in a run of any size. */
import { groupBy, remember } from '../../collections/memo.ts';
import { formatHostlist } from '../../formats/hostlist.ts';
import { formatRanks } from '../../formats/ranks.ts';
import { truncate } from '../../formats/text.ts';
import type { RankSet } from '../../model/rank-set.ts';
import type { ShownState } from '../../model/summary.ts';
import { programCallOf, type ProgramCall } from '../../stacks/program-call.ts';
import { culpritsOf, hostOf, shownStateOf, type StepState } from '../../state/step-state.ts';
import { sleepOf, type RankSleep } from '../sleep.ts';
import { findArrows, type Arrow, type WaitEnd } from './arrows.ts';
import { findCycles } from './cycles.ts';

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
  sleep: RankSleep;
  call: string | null;
  site: string | null;
  /** Where their stacks show that a library has made the call for the program. */
  place: ProgramCall | null;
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

export function waitView(step: StepState, selected?: number): WaitView {
  const arrowsOf = findArrows(step);
  const arrows = Array.from({ length: step.ranks.size }, (_, rank) => arrowsOf(rank));
  const culprits = culpritsOf(step);
  const all = foldRanks(step, arrows, culprits);
  const allEdges = joinGroups(all, arrows, culprits);
  const shown = nearestFirst(all, allEdges, culprits).slice(0, MAX_NODES);
  const edges = allEdges
    .filter(({ from, to }) => shown.includes(from) && (typeof to === 'string' || shown.includes(to)))
    .toSorted((a, b) => shown.indexOf(a.from) - shown.indexOf(b.from))
    .slice(0, MAX_EDGES);
  const groups = shown.map((id) => describeGroup(step, all.get(id) ?? [], culprits, selected));
  return {
    groups,
    edges,
    omittedRanks: step.ranks.size - groups.reduce((sum, { count }) => sum + count, 0),
    ranksWithoutTables: arrows.filter((each) => each === undefined).length,
  };
}

/** Ranks are alike in one state at one call. Those that wait on a culprit itself are told from those further back. */
function foldRanks(step: StepState, arrows: (Arrow[] | undefined)[], culprits: RankSet): Groups {
  const isApart = culprits.size <= CULPRITS_APART;
  const blameOf = (rank: number): string => (culprits.has(rank) ? `culprit ${isApart ? rank : ''}` : '');
  const groups = groupBy(arrows.keys(), (rank) => {
    const state = shownStateOf(step, rank);
    const own = programCallOf(step, rank);
    const place = hasCall(state)
      ? `${step.ranks.call(rank)} ${step.ranks.site(rank)}${own ? ` ${own.call} ${own.site}` : ''}`
      : '';
    const [peer] = (arrows[rank] ?? []).flatMap(({ to, call }) =>
      typeof to !== 'string' && to.length === 1 && /send|recv/i.test(call) && culprits.has(to[0] ?? -1)
        ? to
        : [],
    );
    return `${state} ${sleepOf(step, rank, state)} ${place} ${blameOf(rank)} > ${peer === undefined ? '' : blameOf(peer)}`;
  });
  return new Map([...groups.values()].map((ranks) => [ranks[0] ?? 0, ranks]));
}

const hasCall = (state: ShownState): boolean =>
  state !== 'running' && state !== 'finished' && state !== 'unknown';

/** A collective also lacks all who wait behind a culprit. If it lacks culprits or ranks in their cycle, its arrows go only to those. */
function joinGroups(groups: Groups, arrows: (Arrow[] | undefined)[], culprits: RankSet): WaitEdge[] {
  const groupOf = new Int32Array(arrows.length);
  for (const [id, ranks] of groups) for (const rank of ranks) groupOf[rank] = id;
  const cycleOf = findCycles(arrows, culprits);

  /** Each group that an arrow leads to, with the cycles of the ranks that it means there. */
  type Targets = [group: number | WaitEnd, cycles: Set<number | undefined>][];
  const known = new Map<Arrow['to'], Targets>();
  const targetsOf = (to: Arrow['to']): Targets => {
    if (typeof to === 'string') return [[to, new Set()]];
    const blamed = to.filter((rank) => culprits.has(rank) || cycleOf(rank) !== undefined);
    const byGroup = groupBy(blamed.length > 0 ? blamed : to, (rank) => groupOf[rank] ?? 0);
    return [...byGroup].slice(0, MAX_NODES).map(([group, ranks]) => [group, new Set(ranks.map(cycleOf))]);
  };

  const edges = new Map<string, WaitEdge>();
  arrows.forEach((ofRank, rank) => {
    const [from = 0, cycle] = [groupOf[rank], cycleOf(rank)];
    for (const { to: target, call, tag, bytes, isTransfer } of ofRank ?? []) {
      for (const [to, cycles] of remember(known, target, () => targetsOf(target))) {
        const edge = remember(edges, `${from} ${to} ${call} ${isTransfer}`, (): WaitEdge => ({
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
        edge.isInCycle ||= !isTransfer && cycle !== undefined && cycles.has(cycle);
      }
    }
  });
  return [...edges.values()];
}

/** Culprits, then the groups that edges join to them, then the others by size. */
function nearestFirst(groups: Groups, edges: WaitEdge[], culprits: RankSet): number[] {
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

function describeGroup(step: StepState, ranks: number[], culprits: RankSet, selected?: number): WaitGroup {
  const [id = 0] = ranks;
  const state = shownStateOf(step, id);
  return {
    id,
    ranks: formatRanks(ranks, 4),
    count: ranks.length,
    hosts: truncate(
      formatHostlist([...new Set(ranks.flatMap((rank) => hostOf(step, rank)?.name ?? []))]),
      80,
    ),
    state,
    sleep: sleepOf(step, id, state),
    call: hasCall(state) ? step.ranks.call(id) : null,
    site: hasCall(state) ? step.ranks.site(id) : null,
    place: hasCall(state) ? programCallOf(step, id) : null,
    isCulprit: culprits.has(id),
    isSelected: selected !== undefined && ranks.includes(selected),
  };
}
