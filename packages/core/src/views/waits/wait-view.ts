/** The wait-for graph for people: like ranks are one node, so that it has a handful in a run of any size. */
import { groupBy, keptWhile, remember } from '../../collections/memo.ts';
import { formatHostlist } from '../../formats/hostlist.ts';
import { formatRanks } from '../../formats/ranks.ts';
import { truncate } from '../../formats/text.ts';
import { hasRank, packRanks, type RankRuns } from '../../model/rank-runs.ts';
import { RankSet } from '../../model/rank-set.ts';
import { culpritsOf, hostsOfRuns, type StepState } from '../../state/step-state.ts';
import { timelessVersionOf } from '../../state/stillness.ts';
import { groupAlikeRanks, shownStatesOf, type AlikeRanks, type RankPlace } from '../alike-ranks.ts';
import { hostlistOf } from '../run-listing.ts';
import { findArrows, type Arrow, type WaitEnd } from './arrows.ts';
import { findCycles } from './cycles.ts';
import { sampleRanks } from './sample.ts';

/** More culprits than this are folded like the rest. */
const CULPRITS_APART = 6;
const MAX_NODES = 16;
const MAX_EDGES = 48;

export interface WaitGroup extends RankPlace {
  /** Its first rank. */
  id: number;
  ranks: string;
  count: number;
  hosts: string;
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
  /** Of a large step: how many ranks' waits the edges are drawn from, and `ranksWithoutTables` is counted among. */
  sampledRanks: number | null;
}

/** By rank, in order. */
type Arrows = Map<number, Arrow[] | undefined>;

type Drawing = Omit<WaitView, 'groups'> & { groups: (Omit<WaitGroup, 'isSelected'> & { runs: RankRuns })[] };

const drawingOf = keptWhile(draw, timelessVersionOf);

export function waitView(step: StepState, selected?: number): WaitView {
  const { groups, ...rest } = drawingOf(step);
  const isSelected = (runs: RankRuns): boolean => selected !== undefined && hasRank(runs, selected);
  return {
    groups: groups.map(({ runs, ...group }) => ({ ...group, isSelected: isSelected(runs) })),
    ...rest,
  };
}

function draw(step: StepState): Drawing {
  const [culprits, states, arrowsOf] = [culpritsOf(step), shownStatesOf(step), findArrows(step)];
  const sample = sampleRanks(step, culprits, () => groupAlikeRanks(step, states));
  const arrows: Arrows = new Map(sample.map((rank) => [rank, arrowsOf(rank)]));
  const all = groupAlikeRanks(step, states, labelsOf(step, arrows, culprits));
  const allEdges = joinGroups(step, all, arrows, culprits);
  const shown = nearestFirst(all, allEdges, culprits).slice(0, MAX_NODES);
  const edges = allEdges
    .filter(({ from, to }) => shown.includes(from) && (typeof to === 'string' || shown.includes(to)))
    .toSorted((a, b) => shown.indexOf(a.from) - shown.indexOf(b.from))
    .slice(0, MAX_EDGES);
  const groups = shown
    .flatMap((id) => all.find(({ firstRank }) => firstRank === id) ?? [])
    .map((group) => describeGroup(step, group, culprits));
  return {
    groups,
    edges,
    omittedRanks: step.ranks.size - groups.reduce((sum, { count }) => sum + count, 0),
    ranksWithoutTables: [...arrows.values()].filter((each) => each === undefined).length,
    sampledRanks: sample.length < step.ranks.size ? sample.length : null,
  };
}

/** Culprits are told from the rest, and a few from each other. So are ranks that wait on a culprit itself from those further back. */
function labelsOf(step: StepState, arrows: Arrows, culprits: RankSet): (rank: number) => string {
  const isApart = culprits.size <= CULPRITS_APART;
  const blameOf = (rank: number): string =>
    !culprits.has(rank) ? '' : isApart ? `culprit ${rank}` : 'culprit';
  // Otherwise the culprits of the sample would be parted from those that are not in it.
  const areAllSampled =
    culprits.size <= arrows.size &&
    [...culprits].every((rank) => arrows.has(rank) || rank >= step.ranks.size);
  const labels = new Map<number, string>();
  for (const [rank, own = []] of areAllSampled ? arrows : []) {
    const [peer] = own.flatMap(({ to, call }) =>
      typeof to !== 'string' && to.length === 1 && /send|recv/i.test(call) && culprits.has(to[0] ?? -1)
        ? to
        : [],
    );
    if (peer !== undefined) labels.set(rank, `${blameOf(rank)} > ${blameOf(peer)}`);
  }
  const labelled = new RankSet(packRanks([...labels.keys()]));
  return (rank) => (labelled.has(rank) ? (labels.get(rank) ?? '') : blameOf(rank));
}

/** A collective also lacks all who wait behind a culprit. If it lacks culprits or ranks in their cycle, its arrows go only to those. */
function joinGroups(step: StepState, groups: AlikeRanks[], arrows: Arrows, culprits: RankSet): WaitEdge[] {
  const groupOf = new Int32Array(step.ranks.size);
  for (const { runs, firstRank } of groups)
    for (const [first, count, stride] of runs)
      for (let at = 0; at < count; at++) groupOf[first + at * stride] = firstRank;
  const cycleOf = findCycles(step, arrows, culprits);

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
function nearestFirst(groups: AlikeRanks[], edges: WaitEdge[], culprits: RankSet): number[] {
  const near = new Set(groups.map(({ firstRank }) => firstRank).filter((id) => culprits.has(id)));
  for (const id of near) {
    if (near.size >= MAX_NODES) break;
    for (const { from, to } of edges) {
      if (to === id) near.add(from);
      if (from === id && typeof to === 'number') near.add(to);
    }
  }
  const bySize = groups.toSorted((a, b) => b.count - a.count).map(({ firstRank }) => firstRank);
  return [...new Set([...near, ...bySize])];
}

function describeGroup(
  step: StepState,
  { runs, firstRank: id, ...group }: AlikeRanks,
  culprits: RankSet,
): Drawing['groups'][number] {
  const hosts = hostsOfRuns(step, runs);
  return {
    id,
    ...group,
    ranks: formatRanks(new RankSet(runs), 4),
    hosts: truncate(
      hosts.length === step.run.hosts.length ? hostlistOf(step.run) : formatHostlist(hosts),
      80,
    ),
    isCulprit: culprits.has(id),
    runs,
  };
}
