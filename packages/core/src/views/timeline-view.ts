import { sortRanks } from '../formats/ranks.ts';
import { isOfTime, type Advisory } from '../model/advisory.ts';
import { isFailure } from '../model/fabric.ts';
import { isOpen, type Finding } from '../model/finding.ts';
import type { HistoryEntry, RankChange, SeenEvent } from '../model/history.ts';
import { packRanks } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { rankStates, type RankState } from '../model/summary.ts';
import { culpritsOf, openAdvisories, type StepState } from '../state/step-state.ts';
import { encodeStates, severityOf } from './rank-codes.ts';

const MAX_LANES = 16;
const LANES_OF_THEIR_OWN = 4;
const EVENTS_TOLD = 3;

/** One rank, or a band of neighbours without those that have lanes of their own. */
export interface Lane {
  ranks: string;
  firstRank: number;
  count: number;
  isCulprit: boolean;
  /** An open advisory on time names one of its ranks. */
  isNamed: boolean;
}

export interface TimelineEntry {
  atMs: number;
  /** The worst state in each lane. Read it with `stateAt`. */
  lanes: string;
  counts: Partial<Record<RankState, number>>;
  callsPerSecond: number | null;
  eventCount: number;
  hasFailure: boolean;
  events: Pick<SeenEvent, 'rank' | 'peer' | 'layer' | 'event'>[];
}

export interface FindingSpan extends Pick<Finding, 'id' | 'kind' | 'certainty'> {
  fromMs: number;
  /** Null if it was never withdrawn. */
  untilMs: number | null;
}

export interface AdvisorySpan extends Pick<Advisory, 'id' | 'kind'> {
  fromMs: number;
  /** Null if it is still open. */
  untilMs: number | null;
}

export interface TimelineView {
  lanes: Lane[];
  /** The entries of the history. */
  steps: TimelineEntry[];
  findings: FindingSpan[];
  /** Only a step with time entries has any. */
  advisories: AdvisorySpan[];
}

/** Culprits, ranks that cost time and the `selected` rank get lanes of their own. */
export function timelineView(step: StepState, selected?: number): TimelineView {
  const size = step.history.length > 0 ? step.size : 0;
  const culprits = culpritsOf(step);
  const named = new RankSet(
    openAdvisories(step).flatMap((each) => (isOfTime(each) ? packRanks(each.culprits) : [])),
  );
  const first = new Set([...culprits.slice(0, LANES_OF_THEIR_OWN), ...named.slice(0, LANES_OF_THEIR_OWN)]);
  const { spans, laneOf } = dealLanes(size, [
    ...[...first].slice(0, LANES_OF_THEIR_OWN),
    ...(selected === undefined ? [] : [selected]),
  ]);
  const lanes = spans.map(({ firstRank, lastRank, count }, lane) => {
    const hasAnyOf = (ranks: RankSet): boolean => {
      let rank = ranks.from(firstRank);
      while (rank !== undefined && rank <= lastRank && laneOf[rank] !== lane) rank = ranks.from(rank + 1);
      return rank !== undefined && rank <= lastRank;
    };
    const ranks = count > 1 ? `${firstRank}-${lastRank}` : `${firstRank}`;
    return { ranks, firstRank, count, isCulprit: hasAnyOf(culprits), isNamed: hasAnyOf(named) };
  });
  return {
    lanes,
    steps: replayEntries(step.history, laneOf, lanes.length),
    findings: findingSpans(step.history),
    advisories: advisorySpans(step),
  };
}

type LaneSpan = Pick<Lane, 'firstRank' | 'count'> & { lastRank: number };

function dealLanes(size: number, wanted: number[]): { spans: LaneSpan[]; laneOf: Uint8Array } {
  const width = 2 ** Math.max(0, Math.ceil(Math.log2(size / MAX_LANES)));
  const apart = width === 1 ? [] : sortRanks(wanted.filter((rank) => rank < size));
  const spans = apart.map((rank) => ({ firstRank: rank, lastRank: rank, count: 1 }));
  const laneOf = new Uint8Array(size);
  for (let start = 0; start < size; start += width) {
    const end = Math.min(size, start + width);
    const count = end - start - apart.filter((rank) => rank >= start && rank < end).length;
    let [firstRank, lastRank] = [start, end - 1];
    while (apart.includes(firstRank)) firstRank++;
    while (apart.includes(lastRank)) lastRank--;
    laneOf.fill(spans.length, start, end);
    if (count > 0) spans.push({ firstRank, lastRank, count });
  }
  apart.forEach((rank, lane) => (laneOf[rank] = lane));
  return { spans, laneOf };
}

function replayEntries(
  history: readonly HistoryEntry[],
  laneOf: Uint8Array,
  laneCount: number,
): TimelineEntry[] {
  const states = new Int8Array(laneOf.length).fill(-1);
  const tallies = Array.from({ length: laneCount }, () => rankStates.map(() => 0));

  function apply({ ranks, state }: RankChange): void {
    const code = rankStates.indexOf(state);
    for (const [first, count, stride] of ranks) {
      for (let rank = first, left = count; left > 0; rank += stride, left--) {
        const before = states[rank] ?? code;
        const tally = before === code ? undefined : tallies[laneOf[rank] ?? 0];
        if (!tally) continue;
        if (before !== -1) tally[before] = (tally[before] ?? 0) - 1;
        tally[code] = (tally[code] ?? 0) + 1;
        states[rank] = code;
      }
    }
  }

  return history.map((entry) => {
    entry.changes.forEach(apply);
    const totals = rankStates.map(
      (state, code) => [state, tallies.reduce((sum, tally) => sum + (tally[code] ?? 0), 0)] as const,
    );
    return {
      atMs: entry.atMs,
      lanes: encodeStates(tallies.map(worstOf)),
      counts: Object.fromEntries(totals.filter(([, count]) => count > 0)),
      callsPerSecond: entry.callsPerSecond,
      eventCount: entry.eventCount,
      hasFailure: entry.events.some(isFailure),
      events: entry.events
        .slice(0, EVENTS_TOLD)
        .map(({ rank, peer, layer, event }) => ({ rank, peer, layer, event })),
    };
  });
}

function worstOf(tally: number[]): RankState {
  const present = rankStates.filter((_, code) => (tally[code] ?? 0) > 0);
  return present.toSorted((a, b) => severityOf(b) - severityOf(a))[0] ?? 'unknown';
}

export function findingSpans(history: readonly HistoryEntry[]): FindingSpan[] {
  const spans = new Map<number, FindingSpan>();
  for (const { atMs, findings } of history) {
    for (const finding of findings) {
      const { id, kind, certainty } = finding;
      spans.set(id, {
        id,
        kind,
        certainty,
        fromMs: spans.get(id)?.fromMs ?? atMs,
        untilMs: isOpen(finding) ? null : atMs,
      });
    }
  }
  return [...spans.values()];
}

function advisorySpans({ time, run }: StepState): AdvisorySpan[] {
  return run.advisories.flatMap((advisory) => {
    const { id, kind } = advisory;
    const first = time.find(({ advisories }) => advisories.includes(id));
    if (!first) return [];
    const after = time[time.findLastIndex(({ advisories }) => advisories.includes(id)) + 1] ?? time.at(-1);
    return { id, kind, fromMs: first.atMs, untilMs: isOpen(advisory) ? null : (after ?? first).atMs };
  });
}
