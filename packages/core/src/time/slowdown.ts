/** Finds a lasting fall of a step's pace in its time entries. */
import type { Slowdown } from '../model/advisory.ts';
import type { TimeEntry, TimeSummary } from '../model/time.ts';
import { sumOf } from '../state/held-bytes.ts';
import type { StepState } from '../state/run-state.ts';
import {
  entriesAt,
  latestPace,
  lengthOf,
  movingIn,
  NEARLY,
  paceIn,
  paceQuantile,
  partsOf,
  variationOf,
  type PacePart,
} from './pace-parts.ts';
import { timeAt } from './phases.ts';
import { recentMsOf, type StepTime } from './step-time.ts';
import { rankCountOf } from './window.ts';

const LONGEST_SPAN_MS = 120_000;
/** The longer spans are for long iterations, and for a pace that is steady only on the whole. */
const SCALES = [1, 4, 16];

/** Of the usual pace: where a slowdown begins, and where it ends. */
const FALLEN = 0.75;
export const RETURNED = 0.9;
/** A steady pace is `within` so much of its median for a `share` of the time, and for so many `spans` in all. */
const STEADY = { within: 0.2, share: 0.6, spans: 1.5 };
/** For a rank in a span, at the usual pace. With fewer, chance alone moves the pace by much. */
const FEWEST_CALLS = 45;
const FEWEST_PARTS = 3;
/** The size of a fall, against how much the pace varied before. */
const LEAST_DEVIATIONS = 4;
/** A pace that has been down before, and came back, must now stay down so many times as long. */
const OVER_EARLIER_DIPS = 2;

/** A loop can repeat these with success for as long as it waits. */
const POLL = /test|probe|get_status|parrived|fetch_and_op|compare_and_swap|win_flush|win_sync/i;
/** As a share of all time. */
const NOTABLE = 0.05;

export type Fall = Omit<Slowdown, 'change'>;

export function findFall(time: StepTime): Fall | undefined {
  const { step } = time;
  const latest = step.time.at(-1);
  const { meta } = step.run;
  const shortestMs = Math.min(LONGEST_SPAN_MS, Math.max(recentMsOf(meta), meta.stallAfterMs));
  if (!latest || !mayHaveFallen(step.time, shortestMs)) return undefined;
  const entries = entriesAt(step.time, latest.recent.places);
  if (entries.at(-1) !== latest || !isMainPhase(entries, step.time)) return undefined;

  for (const scale of SCALES) {
    const fall = fallIn(partsOf(entries, scale * shortestMs), scale * shortestMs, step.size);
    if (!fall) continue;
    const before = entryBefore(step, fall)?.recent;
    const isReal = before && !mayOnlyPollLess(before, latest.recent) && holdsForBusyRanks(time, fall);
    return isReal ? fall : undefined;
  }
  return undefined;
}

/** The last entry that tells only of the usual pace. */
export function entryBefore({ time }: StepState, { sinceMs, places }: Fall): TimeEntry | undefined {
  const earlier = entriesAt(time, places).filter(({ atMs }) => atMs <= sinceMs);
  // The fall may have begun in the very last one.
  return earlier.at(-2) ?? earlier.at(-1);
}

/** The parts since the fall in which ranks made calls at the same places. */
export function partsSince({ time, size }: StepState, { sinceMs, spanMs, places }: Fall): PacePart[] {
  const entries = entriesAt(time, places).filter(({ atMs }) => atMs > sinceMs);
  return movingIn(partsOf(entries, spanMs), size);
}

/** Spares most steps the rest. */
function mayHaveFallen(entries: readonly TimeEntry[], spanMs: number): boolean {
  const parts = partsOf(entries.slice(1), spanMs);
  const last = parts.at(-1);
  return last !== undefined && parts.some((part) => FALLEN * paceIn(part) > paceIn(last));
}

/** One checkpoint that takes longer than the last is not the job's pace. */
function isMainPhase(own: readonly TimeEntry[], all: readonly TimeEntry[]): boolean {
  const since = all.filter(
    ({ atMs, callsPerSecond }) => atMs >= (own[0]?.atMs ?? 0) && callsPerSecond !== null,
  );
  return 2 * sumOf(own, ({ paceMs }) => paceMs) >= sumOf(since, ({ paceMs }) => paceMs);
}

function fallIn(all: PacePart[], spanMs: number, size: number): Fall | undefined {
  const parts = movingIn(all, size);
  const last = parts.at(-1);
  if (!last || last !== all.at(-1)) return undefined;
  let [fall, fastest]: [Fall | undefined, number] = [undefined, 0];
  for (const [index, part] of [...parts.entries()].toReversed()) {
    if (paceIn(part) <= fastest) continue;
    const [before, after] = [parts.slice(0, index + 1), parts.slice(index + 1)];
    const usual = paceQuantile(before);
    const pausedMs = lengthOf(all.slice(0, all.indexOf(part) + 1)) - lengthOf(before);
    const isDown = fastest <= FALLEN * usual && (usual * spanMs) / 1000 >= FEWEST_CALLS * size;
    if (
      isDown &&
      isBeyondChance(after, before, usual) &&
      hasLasted(after, before, usual, spanMs) &&
      isSteady(before, pausedMs, usual, spanMs)
    )
      fall = { ...onsetOf(before, after, spanMs), spanMs, places: last.entry.recent.places };
    fastest = paceIn(part);
  }
  return fall;
}

function isBeyondChance(after: PacePart[], before: PacePart[], usual: number): boolean {
  return Math.log(usual / paceQuantile(after)) >= LEAST_DEVIATIONS * variationOf(before);
}

function hasLasted(after: PacePart[], before: PacePart[], usual: number, spanMs: number): boolean {
  let [dipMs, longestDipMs] = [0, 0];
  for (const part of before) {
    if (paceIn(part) >= RETURNED * usual) [dipMs, longestDipMs] = [0, Math.max(longestDipMs, dipMs)];
    else if (paceIn(part) < (1 - STEADY.within) * usual) dipMs += part.ms;
  }
  // One long part may hold a time in which the whole host was suspended.
  const longestPartMs = Math.max(...after.map(({ ms }) => ms));
  return (
    after.length >= FEWEST_PARTS &&
    lengthOf(after) - longestPartMs >= spanMs / 2 &&
    lengthOf(after) >= Math.max(NEARLY * spanMs, OVER_EARLIER_DIPS * longestDipMs)
  );
}

function isSteady(parts: PacePart[], pausedMs: number, usual: number, spanMs: number): boolean {
  const steadyMs = lengthOf(parts.filter((part) => Math.abs(paceIn(part) / usual - 1) <= STEADY.within));
  return steadyMs >= Math.max(NEARLY * STEADY.spans * spanMs, STEADY.share * (lengthOf(parts) + pausedMs));
}

/** A decline has pulled the median down with it, so it is measured from the pace of the best quarter of the time. */
function onsetOf(
  before: PacePart[],
  after: PacePart[],
  spanMs: number,
): Pick<Fall, 'sinceMs' | 'isGradual' | 'usualCallsPerSecond'> {
  const usual = paceQuantile(before);
  const lastAt = (pace: number): number => before.findLastIndex((part) => paceIn(part) >= pace);
  const sinking = before.slice(lastAt(RETURNED * usual) + 1);
  const isGradual = sinking.length >= FEWEST_PARTS && lengthOf(sinking) >= spanMs;
  const from = isGradual ? paceQuantile(before, 7 / 8) : usual;
  const first = isGradual ? before[lastAt(from) + 1] : after[0];
  return { sinceMs: first?.startMs ?? 0, isGradual, usualCallsPerSecond: from };
}

/** Such a program makes fewer calls when it waits less, so only more waiting, in MPI or for a processor, shows it to be slower. */
function mayOnlyPollLess(before: TimeSummary, now: TimeSummary): boolean {
  const polls = before.places.filter(({ call }) => POLL.test(call));
  const waitsMore = now.waiting - before.waiting >= NOTABLE;
  const queuesMore = (now.runQueue ?? 0) - (before.runQueue ?? Infinity) >= NOTABLE;
  return sumOf(polls, timeAt) >= NOTABLE && !waitsMore && !queuesMore;
}

/** Ranks that have run out of work, or hang, do not make the others slow. */
function holdsForBusyRanks(time: StepTime, fall: Fall): boolean {
  const { step } = time;
  const busy = time
    .last(fall.spanMs / 2)
    .hosts.flatMap((host) => host.groupsBy('calls'))
    .filter(({ calls }) => calls > 0);
  return (
    latestPace(partsSince(step, fall), fall.spanMs) * step.size <=
    FALLEN * fall.usualCallsPerSecond * rankCountOf(busy)
  );
}
