/** From a window of a step's time to what the log keeps of it, which is small however large the step is. */
import { blankList } from '../collections/lists.ts';
import type { PlaceTime } from '../model/time-reading.ts';
import {
  packShares,
  ranksPerShare,
  type Efficiency,
  type PlaceTimeRow,
  type RankTimeRow,
  type TimeSummary,
} from '../model/time.ts';
import { sumOf } from '../state/held-bytes.ts';
import type { StepState } from '../state/run-state.ts';
import { coresOfStep } from '../state/step-state.ts';
import { countedPercentile, selectPercentile } from '../statistics/select.ts';
import { greatestOfColumn, meanOfColumn } from './columns.ts';
import { efficiencyOf, errorOf, roundShare } from './efficiency.ts';
import { sumPlaces } from './places.ts';
import { hasThreads, sharesIn, sumShares, type RankShares, type ShareSums } from './rank-shares.ts';
import { linkFigures } from './step-links.ts';
import { effectiveSamplesOf, finalizedOn, greatestIn, RankTime, type TimeWindow } from './window.ts';
import { finish, type Work } from './work.ts';

/** With fewer for a rank, a share is not known to within 0.1. */
export const FEWEST_SAMPLES = 100;
const FINALIZE = 'MPI_Finalize';
/** Of all waiting. Ranks never get there at quite the same moment. */
const LEAST_EARLY = 0.01;
const MS_PER_HOUR = 3_600_000;

export function summarize(...given: Parameters<typeof summarizing>): TimeSummary | undefined {
  return finish(summarizing(...given));
}

/** `rows`: how many ranks, hosts and places it lists at most. Nothing until a rank has been sampled. */
export function* summarizing(
  step: StepState,
  window: TimeWindow,
  rows: number,
  earlierPlaces: readonly PlaceTime[] = [],
): Work<TimeSummary | undefined> {
  const { elapsedMs } = window;
  const shares = yield* sharesIn(window);
  const { hosts, sums } = shares;
  if (shares.ranksBySamples.size === 0 || elapsedMs === 0) return undefined;

  const samples = countedPercentile(shares.ranksBySamples, 50);
  const median = selectPercentile(measuredIn(shares), 50);
  yield;
  const efficiency = sums.count === step.size && samples >= FEWEST_SAMPLES ? efficiencyIn(shares) : null;
  const byRank = usefulByRank(shares, step.size, median);
  yield;
  const ranks = furthest(shares.useful, median, rows).map((at) => rankRow(shares, at, elapsedMs));
  yield;
  const early = { call: FINALIZE, site: null, waitingMs: sums.earlyMs, afterMs: 0 };
  const places = sumPlaces([
    ...earlierPlaces.filter(({ call }) => call !== FINALIZE),
    ...window.places(),
    ...(early.waitingMs >= LEAST_EARLY * sums.waitingMs && early.waitingMs > 0 ? [early] : []),
  ]);
  yield;
  const linksOf = linkFigures(step, window);
  const hostShares = new Float64Array(hosts.map((each) => roundShare(each.sums.useful / each.sums.count)));
  return {
    elapsedMs: Math.round(elapsedMs),
    startUpMs: Math.round(greatestIn(window.hosts, 'startUpMs')),
    finalizeMs: Math.round(greatestIn(window.hosts, 'finalizeMs')),
    measuredRanks: sums.count,
    samples: Math.round(samples),
    hasThreads: window.hosts.some(hasThreads),
    efficiency,
    ...meansOf(sums),
    ...linksOf(hosts.map(({ host }) => host)),
    waitingCoreHours: Number(((sums.waitingMs / MS_PER_HOUR) * coresPerRank(step)).toPrecision(4)),
    usefulByRank: byRank,
    ranks,
    hosts: furthest(hostShares, median, rows)
      .flatMap((at) => hosts[at] ?? [])
      .map(({ host, sums: own }) => ({
        host: host.name,
        rankCount: own.count,
        ...meansOf(own),
        ...linksOf([host]),
      })),
    hostCount: hosts.length,
    places: placeRows(places, sums.overMs, rows),
  };
}

/** A copy. */
function measuredIn({ useful, sums }: RankShares): Float64Array {
  return sums.count === useful.length ? useful.slice() : useful.filter((share) => !Number.isNaN(share));
}

function rankAt({ hosts }: RankShares, at: number): RankTime {
  const found = hosts.findLast(({ start }) => start <= at);
  if (!found) throw new Error(`no host has a measured rank at ${at}`);
  return new RankTime(found.host, at - found.start);
}

function efficiencyIn(shares: RankShares): Efficiency {
  const { useful, sums, hosts } = shares;
  let [topAt, most] = [0, -1];
  for (let at = 0; at < useful.length; at++)
    if ((useful[at] ?? 0) > most) [topAt, most] = [at, useful[at] ?? 0];
  const top = rankAt(shares, topAt);
  return efficiencyOf({
    useful,
    rankCount: sums.count,
    hostCount: hosts.length,
    average: sums.useful / sums.count,
    meanError: sums.errors / sums.count,
    top: { useful: most, error: errorOf(most, effectiveSamplesOf(top.samples, top.useful, top.changed)) },
  });
}

function rankRow(shares: RankShares, at: number, elapsedMs: number): RankTimeRow {
  const { rank, host, first, cpus } = rankAt(shares, at);
  return { rank, host: host.name, ...meansOf(sumShares(host, elapsedMs, first, first + 1)), cpus };
}

function meansOf(
  sums: ShareSums,
): Pick<TimeSummary, 'useful' | 'waiting' | 'cpu' | 'runQueue' | 'residentKiB'> {
  const inProcessors = (ms: number): number | null =>
    sums.procMs > 0 ? Math.round((ms / sums.procMs) * 1000) / 1000 : null;
  return {
    useful: roundShare(sums.useful / sums.count),
    waiting: roundShare(sums.waiting / sums.count),
    cpu: inProcessors(sums.cpuMs),
    runQueue: inProcessors(sums.runQueueMs),
    residentKiB: sums.residents > 0 ? Math.round(sums.residentKiB / sums.residents) : null,
  };
}

function coresPerRank(step: StepState): number {
  const { steps, job } = step.run;
  const running = [...steps.values()].filter((each) => each === step || each.outcome === null);
  return coresOfStep(step, running, job?.cores) / step.size;
}

/** The places of those shares. Of two that are as far, the one with more useful time holds the job back. */
function furthest(shares: Float64Array, median: number, count: number): number[] {
  const isBefore = (one: number, other: number): boolean => {
    const lead = Math.abs(one - median) - Math.abs(other - median);
    return lead > 0 || (lead === 0 && one > other);
  };
  const found: number[] = [];
  for (let at = 0; at < shares.length; at++) {
    const share = shares[at] ?? NaN;
    let place = found.length;
    while (place > 0 && isBefore(share, shares[found[place - 1] ?? 0] ?? NaN)) place--;
    if (place === count || Number.isNaN(share)) continue;
    if (found.length < count) found.push(at);
    for (let to = found.length - 1; to > place; to--) found[to] = found[to - 1] ?? 0;
    found[place] = at;
  }
  return found;
}

function usefulByRank({ hosts, useful }: RankShares, size: number, median: number): string {
  const width = ranksPerShare(size);
  const shares = blankList<number>(Math.ceil(size / width));
  for (const { host, start } of hosts) {
    const { ranks } = host.latest;
    for (let at = 0; at < ranks.length; at++) {
      const index = Math.floor((ranks[at] ?? 0) / width);
      const share = useful[start + at] ?? NaN;
      if (Math.abs(share - median) >= Math.abs((shares[index] ?? median) - median)) shares[index] = share;
    }
  }
  return packShares(shares);
}

function placeRows(places: PlaceTime[], allMs: number, count: number): PlaceTimeRow[] {
  return places
    .slice(0, count)
    .map(({ call, site, waitingMs, afterMs }) => ({
      call,
      site,
      waiting: roundShare(waitingMs / allMs),
      after: roundShare(afterMs / allMs),
    }))
    .toSorted((a, b) => b.waiting - a.waiting);
}

/** Calls that return a second, in all ranks, each over its own host's time. */
export function paceOf({ size }: StepState, { hosts, rankCount }: TimeWindow): number | null {
  const isKnown =
    rankCount === size &&
    hosts.every((host) =>
      host
        .groupsBy('samples', finalizedOn(host.latest))
        .every((each) => each.samples > 0 || each.hasFinalized),
    );
  const perMs = sumOf(hosts, (host) => {
    const runningMs = greatestOfColumn(host.column('runningMs'));
    return runningMs > 0 ? (host.size * meanOfColumn(host.column('calls'))) / runningMs : 0;
  });
  return isKnown ? Number((perMs * 1000).toPrecision(4)) : null;
}
