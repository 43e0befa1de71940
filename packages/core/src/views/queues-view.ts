import { groupBy } from '../collections/memo.ts';
import type { CompletionQueue } from '../model/fabric.ts';
import type { Counters, HistoryEntry } from '../model/history.ts';
import { hasRank } from '../model/rank-runs.ts';
import { culpritsOf, type StepState } from '../state/step-state.ts';

const MAX_RANKS = 4;
const MAX_SERIES = 10;
/** A running rank's counters are read every two seconds. After this long without, they are not known. */
const KNOWN_FOR_MS = 3000;

export interface QueuePoint extends Pick<CompletionQueue, 'posted' | 'completed' | 'depth'> {
  errors: number | null;
  /** Null at the first reading. */
  pollsPerSecond: number | null;
  /** It has work, and the rank does nothing that would get it done. */
  isNeglected: boolean;
}

export interface QueueSeries {
  rank: number;
  name: string;
  isCulprit: boolean;
  lastError: string;
  /** One for each of the view's times. Null where it was not read. */
  points: (QueuePoint | null)[];
}

export interface QueuesView {
  times: number[];
  /** Of the selected rank, of culprits, and of others to hold them against. Those of one name are together, trouble first. */
  series: QueueSeries[];
  /** Some rank's tables have come, so that no series means no queue that can be observed. */
  hasTables: boolean;
}

/** An outline has a rank's queues but not their counts, so it settles the matter only where there are none. */
function isOutlinedWithoutQueues({ outlines }: StepState, rank: number): boolean {
  const detail = outlines.detail(rank);
  return detail !== undefined && !detail.queues?.length && !detail.callbacks?.length;
}

export function queuesView(step: StepState, selected?: number): QueuesView {
  const entries = step.history;
  const culprits = culpritsOf(step);
  const all = entries.flatMap(({ counters }) => counters);
  const read = [...new Set(all.filter((each) => gaugesOf(each).length > 0).map(({ rank }) => rank))].toSorted(
    (a, b) => a - b,
  );
  const blamed = read.filter((rank) => culprits.has(rank));
  const wanted = [
    ...read.filter((rank) => rank === selected),
    ...blamed.slice(0, 2),
    ...read.filter((rank) => !culprits.has(rank)),
    ...blamed,
  ];
  const series = [...new Set(wanted)]
    .slice(0, MAX_RANKS)
    .flatMap((rank) =>
      seriesOf(entries, rank).map((each) => ({ ...each, rank, isCulprit: culprits.has(rank) })),
    );
  const byName = [...groupBy(series, ({ name }) => name).values()].map((alike) => ({
    alike,
    interest: Math.max(...alike.map(interestOf)),
  }));
  const telling = byName.filter(({ interest }) => interest > 0).toSorted((a, b) => b.interest - a.interest);
  return {
    times: entries.map(({ atMs }) => atMs),
    series: (telling.length > 0 ? telling : byName).flatMap(({ alike }) => alike).slice(0, MAX_SERIES),
    hasTables: step.details.size > 0 || isOutlinedWithoutQueues(step, selected ?? culprits.from(0) ?? 0),
  };
}

/** 0 for one that was never polled and holds nothing. */
function interestOf({ points }: QueueSeries): number {
  const last = points.findLast((point) => point !== null);
  const wasPolled = points.some((point) => point?.pollsPerSecond);
  return last?.isNeglected
    ? 5
    : last?.errors
      ? 4
      : wasPolled
        ? last?.posted
          ? 3
          : 2
        : Number(Boolean(last?.depth));
}

/** A queue, or a transport's progress callback, which is polled as a queue is and which no queue may stand for. */
interface Gauge extends Omit<QueuePoint, 'pollsPerSecond'> {
  name: string;
  lastError: string;
  polls: number | null;
  isIdle: boolean;
}

function gaugesOf({ queues, callbacks }: Counters): Gauge[] {
  const transports = (callbacks ?? []).filter(
    ({ serves, registered }) => serves === 'peers' || (serves !== null && registered),
  );
  // Lists inside a library are never polled themselves, so a queue is neglected only with all of its rank's.
  const pollsNothing =
    (queues ?? []).every(({ isPolled }) => isPolled === false) &&
    !transports.some(({ registered }) => registered);
  return [
    ...(queues ?? []).map(({ name, lastError, posted, completed, depth, errors, polls, isPolled }) => ({
      name,
      lastError,
      posted,
      completed,
      depth,
      errors,
      polls,
      isIdle: isPolled === false,
      isNeglected: pollsNothing && (posted ?? 0) > (completed ?? Infinity),
    })),
    ...transports.map(({ transport, registered, calls, events }) => ({
      name: `${transport} transport`,
      lastError: '',
      posted: null,
      completed: events,
      depth: null,
      errors: null,
      polls: calls,
      isIdle: !registered,
      isNeglected: !registered,
    })),
  ];
}

interface Reading {
  counters: Counters;
  atMs: number;
  points: Map<string, QueuePoint>;
  gauges: Map<string, Gauge>;
}

function seriesOf(entries: readonly HistoryEntry[], rank: number): Omit<QueueSeries, 'rank' | 'isCulprit'>[] {
  let last: Reading | undefined;
  let sinceMs: number | undefined;
  const readings = entries.map(({ atMs, counters: all, changes }) => {
    const counters = all.find((each) => each.rank === rank);
    sinceMs = changes.find(({ ranks }) => hasRank(ranks, rank))?.sinceMs ?? sinceMs;
    if (counters) last = readingOf(counters, atMs, last);
    // Counters that stay as they are are not sent again, so they hold for as long as the rank stands still.
    return last && (last.counters.sinceMs === sinceMs || atMs - last.atMs <= KNOWN_FOR_MS) ? last : undefined;
  });
  return [...(last?.gauges ?? [])].map(([key, { name, lastError }]) => ({
    name,
    lastError,
    points: readings.map((reading) => reading?.points.get(key) ?? null),
  }));
}

function readingOf(counters: Counters, atMs: number, earlier: Reading | undefined): Reading {
  const named = [...groupBy(gaugesOf(counters), ({ name }) => name).values()];
  const gauges = new Map(
    named.flatMap((alike) => alike.map((gauge, index) => [`${index} ${gauge.name}`, gauge] as const)),
  );
  const elapsedMs = counters.clockMs - (earlier?.counters.clockMs ?? counters.clockMs);
  const points = [...gauges].map(
    ([key, { posted, completed, depth, errors, isNeglected, isIdle, polls }]): [string, QueuePoint] => {
      const before = earlier?.gauges.get(key)?.polls ?? null;
      const rate =
        polls !== null && before !== null && elapsedMs > 0
          ? Math.round((Math.max(0, polls - before) * 1000) / elapsedMs)
          : earlier?.points.get(key)?.pollsPerSecond;
      return [
        key,
        { posted, completed, depth, errors, isNeglected, pollsPerSecond: isIdle ? 0 : (rate ?? null) },
      ];
    },
  );
  return { counters, atMs, gauges, points: new Map(points) };
}
