/** One host's readings of a step: their sum, and the last minutes in periods that lengthen with age. */
import type { Column, FoldedReading } from '../model/folded-reading.ts';
import type { RankRuns } from '../model/rank-runs.ts';
import { sumOf } from '../state/held-bytes.ts';
import { realigner, sumColumn } from './columns.ts';
import { joinSockets } from './link-sums.ts';
import { bytesOfColumns, bytesOfPeriod, joinPeriods, NO_PERIOD, type Period } from './period.ts';
import { topPlaces, type PackedPlaces } from './places.ts';

export const LONGEST_WINDOW_MS = 600_000;
/** Readings that are far apart leave fewer to keep apart in the last half minute. */
const MOST_PERIODS = { usual: 14, ofRareReadings: 10 };
const RARE_MS = 8000;
/** Periods this recent are all equally worth keeping apart. */
const RECENT_MS = 10_000;
/** Older periods are only in the longest window, which is asked for no links, and for the place with the most waiting. */
const DETAILED_MS = 120_000;
const OLD_PLACES = 4;
const BYTES_PER_HOST = 1024;

/** A reading makes a new one, so a round that takes several ticks can keep to those that it began with. */
export interface HostPeriods extends Pick<FoldedReading, 'gauges' | 'processors'> {
  readonly name: string;
  readonly runs: RankRuns;
  readonly ranks: readonly number[];
  /** Oldest first. */
  readonly periods: readonly Period[];
  /** One of those does. */
  readonly listsLinks: boolean;
  /** It has no places, which the step sums. */
  readonly total: Period;
  /** The part of the total's counts that earlier agents measured. */
  readonly inherited: readonly Column[];
  /** On the host's own clock. */
  readonly readAtMs: number;
  /** The `startMs` that the next reading should have. */
  readonly endMs: number;
  readonly bytes: number;
}

export interface Arrival extends Pick<HostPeriods, 'name' | 'ranks' | 'readAtMs'> {
  reading: FoldedReading;
  places: PackedPlaces;
}

export function withReading(known: HostPeriods | undefined, arrival: Arrival): HostPeriods {
  const { name, ranks, readAtMs, reading, places } = arrival;
  const { startMs, spanMs, gains, totals, gauges, processors, sockets, ports } = reading;
  const before = known && aligned(known, ranks);
  const lostMs = startMs - (before?.endMs ?? startMs);
  const inherited = (lostMs < 0 ? before?.total.counts : before?.inherited) ?? NO_PERIOD.counts;
  // After an outage, what is known is no longer recent.
  const earlier = before && lostMs <= spanMs + RECENT_MS ? lastOf(before.periods, LONGEST_WINDOW_MS) : [];
  const periods = thin([...earlier, { spanMs, counts: gains, places, sockets, ports }]);
  const parts = [{ counts: inherited }, { counts: totals }];
  const total = {
    ...NO_PERIOD,
    counts: inherited.length > 0 ? totals.map((_, index) => sumColumn(parts, index)) : totals,
    sockets: joinSockets(before?.total.sockets, sockets),
  };
  const columns = [ranks, ...inherited, ...Object.values<Column<unknown>>({ ...gauges })];
  return {
    name,
    runs: reading.ranks,
    ranks,
    gauges,
    processors,
    periods,
    listsLinks: periods.some((period) => period.sockets?.links.length),
    total,
    inherited,
    readAtMs,
    endMs: startMs + spanMs,
    bytes: BYTES_PER_HOST + bytesOfColumns(columns) + bytesOfPeriod(total) + sumOf(periods, bytesOfPeriod),
  };
}

/** The periods that come nearest to the last `ms`, oldest first. There is always one, if there are any. */
export function lastOf(periods: readonly Period[], ms: number): readonly Period[] {
  let [first, spanMs] = [periods.length, 0];
  for (; first > 0; first--) {
    const nextMs = periods[first - 1]?.spanMs ?? 0;
    if (first < periods.length && spanMs + nextMs / 2 > ms) break;
    spanMs += nextMs;
  }
  return first === 0 ? periods : periods.slice(first);
}

function thin(periods: Period[]): Period[] {
  const most = (periods.at(-1)?.spanMs ?? 0) < RARE_MS ? MOST_PERIODS.usual : MOST_PERIODS.ofRareReadings;
  while (periods.length > most) {
    let ageMs = RECENT_MS + sumOf(periods, ({ spanMs }) => spanMs);
    const losses = periods.slice(0, -2).map(({ spanMs }, index) => {
      ageMs -= spanMs;
      return (spanMs + (periods[index + 1]?.spanMs ?? 0)) / ageMs;
    });
    const index = losses.indexOf(Math.min(...losses));
    periods.splice(index, 2, periods.slice(index, index + 2).reduce(joinPeriods));
  }
  const old = periods.length - lastOf(periods, DETAILED_MS).length;
  return periods.map((period, index) => {
    const places = index < old ? topPlaces(period.places, OLD_PLACES, 'waiting') : period.places;
    const isKept = index >= old || (places === period.places && !period.sockets && !period.ports);
    return isKept ? period : { ...NO_PERIOD, spanMs: period.spanMs, counts: period.counts, places };
  });
}

/** A host's ranks appear one by one as they start. What it read of other ranks is not worth moving, but for the totals. */
function aligned(host: HostPeriods, ranks: readonly number[]): HostPeriods {
  if (ranks === host.ranks) return host;
  const move = realigner(host.ranks, ranks);
  const total = { ...host.total, counts: host.total.counts.map(move) };
  return { ...host, periods: [], total, inherited: host.inherited.map(move) };
}
