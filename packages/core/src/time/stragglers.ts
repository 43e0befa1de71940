/** Finds the ranks whose useful time is above the rest's by more than sampling or a passing phase explains. */
import type { Column } from '../model/folded-reading.ts';
import { openAdvisories } from '../state/step-state.ts';
import { selectPercentile } from '../statistics/select.ts';
import { greatestOfColumn, leastOfColumn, valueAt } from './columns.ts';
import { LONGEST_WINDOW_MS } from './host-periods.ts';
import type { StepTime } from './step-time.ts';
import { FEWEST_SAMPLES } from './summarize.ts';
import {
  effectiveSamplesOf,
  finalizedOn,
  meanOver,
  rankCountOf,
  RankTime,
  shareOf,
  type GroupTime,
  type HostWindow,
  type TimeWindow,
} from './window.ts';
import type { Work } from './work.ts';

const SHORTEST_MS = 10_000;
const USUAL_MS = 30_000;
/** Where several find as many ranks, the first is quoted. The long ones are for little useful time, and for long iterations. */
const WINDOWS_MS = [USUAL_MS, SHORTEST_MS, 120_000, LONGEST_WINDOW_MS];
/** Readings come a little early or late. */
const NEARLY = 0.9;

/** Over the typical rank: as a ratio in a whole window and in each of its parts, and as a share of all time. */
const LEAST = { ratio: 1.15, ratioInPart: 1.07, difference: 0.05 };
/** A rank that has been named stays so with this much of what it took, so that one near the bar does not come and go. */
const TO_STAY = 0.6;
/** Sampling alone names some rank of a balanced step in less than one look of so many. */
const LOOKS_PER_ERROR = 1e5;
/** In each half of a window. With fewer it may be one long phase, or a hang. */
const FEWEST_CALLS = 2;
/** Just under the median, which would be a slow rank's where half of them are slow. */
const TYPICAL_PERCENTILE = 40;
/** Of a slow rank's useful time. Ranks with less only manage or serve. */
const IDLE = 0.1;

export interface Stragglers {
  window: TimeWindow;
  slow: RankTime[];
  others: GroupTime[];
}

export function* findStragglers(time: StepTime): Work<Stragglers | undefined> {
  let best: Stragglers | undefined;
  for (const ms of WINDOWS_MS) {
    // It would be the same as a shorter one.
    if (ms > USUAL_MS && time.last(ms).elapsedMs <= time.last(ms / 5).elapsedMs) continue;
    best = (yield* findIn(time, ms, best?.slow.length ?? 0)) ?? best;
  }
  return best;
}

function* workingIn({ hosts }: TimeWindow, fewestSamples = 1): Work<GroupTime[]> {
  const groups: GroupTime[] = [];
  for (const host of hosts) {
    for (const group of host.groupsBy('samples', finalizedOn(host.latest)))
      if (group.samples >= fewestSamples && !group.hasFinalized) groups.push(group);
    yield;
  }
  return groups;
}

/** Gives the value of one of a host's ranks, by its place in the columns. */
type Measure = (host: HostWindow) => (index: number) => number;

const ofColumn =
  (column: Column) =>
  (index: number): number =>
    valueAt(column, index);
const callsOn: Measure = (host) => ofColumn(host.column('calls'));
/** In a rank that has more than the rest, the one that is sampled may have another job than theirs. */
const threadsOn: Measure = (host) => ofColumn(host.latest.gauges.mpiThreads);
const usefulOn: Measure = (host) => {
  const [useful, samples] = [host.column('usefulSamples'), host.column('samples')];
  return (index) => shareOf(valueAt(useful, index), valueAt(samples, index));
};
const waitingOn: Measure = (host) => {
  const [useful, local, samples] = [usefulOn(host), host.column('local'), host.column('samples')];
  return (index) => 1 - useful(index) - shareOf(valueAt(local, index), valueAt(samples, index));
};

function* typical(groups: readonly GroupTime[], measure: Measure): Work<number> {
  const values = new Float64Array(rankCountOf(groups));
  let count = 0;
  for (const { host, first, count: size } of groups) {
    const valueOf = measure(host);
    for (let index = first; index < first + size; index++) values[count++] = valueOf(index);
    yield;
  }
  const value = selectPercentile(values, TYPICAL_PERCENTILE);
  yield;
  return value;
}

/** Of the group's rank with the least useful time, or the most. Its ranks have the same number of samples. */
const usefulBy = (choose: (column: Column) => number, group: GroupTime): number =>
  group.count === 1 ? group.useful : shareOf(choose(group.host.column('usefulSamples')), group.samples);

const excessOver = (usual: number): number => Math.max((LEAST.ratio - 1) * usual, LEAST.difference);

/** No rank is far enough above even the one with the least, which spares most windows a look at each rank. */
function* isLevel(groups: readonly GroupTime[], part: number): Work<boolean> {
  let [least, most] = [1, 0];
  for (const group of groups) {
    least = Math.min(least, usefulBy(leastOfColumn, group));
    most = Math.max(most, usefulBy(greatestOfColumn, group));
    if (most - least >= part * excessOver(least)) return false;
    yield;
  }
  return true;
}

/** Nothing unless it finds more than `known`. */
function* findIn(time: StepTime, ms: number, known: number): Work<Stragglers | undefined> {
  const window = time.last(ms);
  if (window.elapsedMs < NEARLY * SHORTEST_MS) return undefined;
  const groups = yield* workingIn(window, FEWEST_SAMPLES);
  const rankCount = rankCountOf(groups);
  if (rankCount < Math.max(2, time.step.size / 2)) return undefined;

  const told = new Set(
    openAdvisories(time.step).flatMap(({ kind, culprits }) => (kind === 'rank-slow' ? culprits : [])),
  );
  if (yield* isLevel(groups, told.size > 0 ? TO_STAY : 1)) return undefined;
  const usual = yield* typical(groups, usefulOn);
  let slow = yield* standingOut(groups, usual, told);
  if (slow.length <= known) return undefined;
  const usualCalls = yield* typical(groups, callsOn);
  const usualThreads = yield* typical(groups, threadsOn);
  slow = slow.filter((rank) => !idlesByDesign(rank, usualCalls) && rank.mpiThreads <= usualThreads);
  for (const half of slow.length > 0 ? time.halves(ms) : []) slow = slow.filter(yield* holdsIn(half, false));
  if (slow.length > 0 && ms > USUAL_MS) slow = slow.filter(yield* holdsIn(time.last(USUAL_MS), true));
  if (slow.length <= known || 2 * slow.length > rankCount) return undefined;
  const idle = told.size > 0 ? IDLE * TO_STAY ** 2 : IDLE;
  // With as many that idle as work, nothing says which are the odd ones.
  if (2 * slow.length === rankCount && usual < idle * meanOver(slow, ({ useful }) => useful))
    return undefined;

  const named = new Set<GroupTime>(slow);
  const slowHosts = new Set(slow.map(({ host }) => host));
  const others = groups
    .flatMap((group) => (slowHosts.has(group.host) ? group.ranks : group))
    .filter((group) => !named.has(group));
  return (yield* typical(others, waitingOn)) >= LEAST.difference ? { window, slow, others } : undefined;
}

/** The arcsine gives every share the same error. The bar rises with the number of ranks, as their greatest does by chance. */
function* standingOut(
  groups: readonly GroupTime[],
  usual: number,
  told: ReadonlySet<number>,
): Work<RankTime[]> {
  const rankCount = rankCountOf(groups);
  const errors = Math.sqrt(2 * Math.log(rankCount * LOOKS_PER_ERROR) * (1 + Math.PI / 2 / rankCount));
  const angle = (share: number): number => 2 * Math.asin(Math.sqrt(share));
  const excess = excessOver(usual);
  const isOver = (useful: number, samples: number, part: number): boolean =>
    useful - usual >= part * excess && (angle(useful) - angle(usual)) * Math.sqrt(samples) >= part * errors;
  const slow: RankTime[] = [];
  for (const group of groups) {
    yield;
    if (!isOver(usefulBy(greatestOfColumn, group), group.samples, told.size > 0 ? TO_STAY : 1)) continue;
    for (const each of group.ranks) {
      const { rank, useful, samples, changed } = each;
      if (isOver(useful, effectiveSamplesOf(samples, useful, changed), told.has(rank) ? TO_STAY : 1))
        slow.push(each);
    }
  }
  return slow;
}

/** A manager sleeps between looks for work, or takes next to no part in the others' calls. */
function idlesByDesign(rank: RankTime, usualCalls: number): boolean {
  const isKnownAwake = rank.procMs > 0 && rank.cpuMs + rank.runQueueMs >= rank.procMs / 2;
  return !isKnownAwake && (2 * rank.afterPoll > rank.usefulSamples || rank.calls < usualCalls / 10);
}

/** `withFewCalls`: the answer where the part has too few to tell. */
function* holdsIn(part: TimeWindow, withFewCalls: boolean): Work<(rank: RankTime) => boolean> {
  const usual = yield* typical(yield* workingIn(part), usefulOn);
  const hosts = new Map(part.hosts.map((host) => [host.name, host]));
  return ({ host: { name }, first }) => {
    const host = hosts.get(name);
    const rank = host && new RankTime(host, first);
    const isTelling = rank && rank.samples >= 1 && rank.calls >= FEWEST_CALLS;
    return isTelling ? rank.useful > LEAST.ratioInPart * usual : withFewCalls;
  };
}
