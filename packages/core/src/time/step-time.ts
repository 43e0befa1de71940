import { remember } from '../collections/memo.ts';
import { RankwatchError } from '../model/error.ts';
import type { FoldedReading } from '../model/folded-reading.ts';
import { fromHostTime } from '../model/host-time.ts';
import { fitsWorld, unpackRanks, type RankRuns } from '../model/rank-runs.ts';
import type { RunMeta } from '../model/run.ts';
import type { PlaceTime } from '../model/time-reading.ts';
import { noteTimedBytes, sumOf } from '../state/held-bytes.ts';
import type { StepState } from '../state/run-state.ts';
import { leastOfColumn } from './columns.ts';
import { lastOf, withReading, type HostPeriods } from './host-periods.ts';
import type { Period } from './period.ts';
import { StepPlaces } from './places.ts';
import { finalizedOn, HostWindow, windowOf, type TimeWindow } from './window.ts';

/** Several times the longest pause between two readings. */
const STALE_AFTER_MS = 45_000;
const RECENT_MS = { least: 10_000, most: 30_000 };

/** How far back a time entry's summary reaches. */
export function recentMsOf({ stallAfterMs }: RunMeta): number {
  return Math.min(RECENT_MS.most, Math.max(RECENT_MS.least, stallAfterMs));
}

const isSame = (one: RankRuns, other: RankRuns): boolean =>
  one.length === other.length &&
  one.every((run, at) => run.every((part, index) => part === other[at]?.[index]));

/** What windows are made of. A host that is silent, or whose readings have stopped, is not current. */
interface Moment {
  hosts: { host: HostPeriods; isCurrent: boolean; isOver: boolean }[];
  places: PlaceTime[];
  windows: Map<string, TimeWindow>;
}

/** A live step's readings. Each host's windows end at its own latest one, so no two clocks are compared. */
export class StepTime {
  readonly step: StepState;
  /** What an earlier coordinator had summed. The ranks' own totals come again with their next reading. */
  readonly earlierPlaces: PlaceTime[];
  readonly #hosts = new Map<string, HostPeriods>();
  readonly #places = new StepPlaces();
  #bytes = 0;
  #moment: Moment | undefined;
  #isHeld = false;

  constructor(step: StepState) {
    this.step = step;
    const { places = [], elapsedMs = 0, measuredRanks = 0 } = step.timeTotal ?? {};
    this.earlierPlaces = places.map(({ call, site, waiting, after }) => ({
      call,
      site,
      waitingMs: waiting * elapsedMs * measuredRanks,
      afterMs: after * elapsedMs * measuredRanks,
    }));
  }

  take(name: string, reading: FoldedReading): void {
    const known = this.#hosts.get(name);
    const ranks =
      known && isSame(known.runs, reading.ranks) ? known.ranks : this.#ownRanks(name, reading.ranks);
    if (!ranks) return;
    const places = this.#places.take(reading.places);
    const host = withReading(known, { name, ranks, reading, places, readAtMs: this.#clockOf(name) });
    this.#hosts.set(name, host);
    this.#bytes += host.bytes - (known?.bytes ?? 0);
    noteTimedBytes(this.step, this.#bytes + this.#places.bytes);
    if (!this.#isHeld) this.release();
  }

  /** A host that has told of its ranks has since gone silent. */
  get hasSilentHost(): boolean {
    return this.step.run.hosts.some(({ name, silent }) => silent && this.#hosts.has(name));
  }

  /** Some host has lately had a link with a backlog, retransmits or unread bytes. */
  get listsLinks(): boolean {
    return this.#now.hosts.some(({ host }) => host.listsLinks);
  }

  /** About the last `ms`, or as much as there is. It leaves out hosts that no longer tell of ranks that run. */
  last(ms: number): TimeWindow {
    return this.#window(`${ms}`, (periods) => lastOf(periods, ms));
  }

  /** The two halves of that. A host that has only one period is in neither. */
  halves(ms: number): [earlier: TimeWindow, later: TimeWindow] {
    const half = (isLater: boolean): TimeWindow =>
      this.#window(`${ms} ${isLater}`, (periods) => {
        const all = lastOf(periods, ms);
        const spanMs = sumOf(all, (period) => period.spanMs);
        const split = Math.max(1, all.length - lastOf(periods, spanMs / 2).length);
        return all.length < 2 ? [] : isLater ? all.slice(split) : all.slice(0, split);
      });
    return [half(false), half(true)];
  }

  /** Since the step began. */
  total(): TimeWindow {
    const { hosts, places } = this.#now;
    return windowOf(
      hosts.map(({ host }) => new HostWindow(host, [host.total])),
      () => places,
    );
  }

  /** Until `release`, windows leave out the readings that come from now on. */
  hold(): void {
    this.#moment = this.#look();
    this.#isHeld = true;
  }

  /** Windows are kept for whoever asks next, and are large. */
  release(): void {
    this.#moment = undefined;
    this.#isHeld = false;
  }

  /** An agent speaks only for ranks that it has reported, and one that is behind sends them later. */
  #ownRanks(name: string, runs: RankRuns): number[] | undefined {
    const { ranks, run, size } = this.step;
    if (!fitsWorld(runs, size))
      throw new RankwatchError('malformed', `a time reading names ranks outside a world of ${size}`);
    const index = run.hostsByName.get(name)?.index;
    const own = unpackRanks(runs).slice();
    const isOwn = own.every((rank) => ranks.hostIndex(rank) === index);
    return isOwn && (runs.length === 1 || new Set(own).size === own.length) ? own : undefined;
  }

  #clockOf(name: string): number {
    const host = this.step.run.hostsByName.get(name);
    return host ? fromHostTime(host.clockMs) : 0;
  }

  get #now(): Moment {
    return (this.#moment ??= this.#look());
  }

  #look(): Moment {
    const hosts = [...this.#hosts.values()].map((host) => {
      const isStale = this.#clockOf(host.name) - host.readAtMs > STALE_AFTER_MS;
      const isCurrent = !isStale && !this.step.run.hostsByName.get(host.name)?.silent;
      return { host, isCurrent, isOver: isStale && leastOfColumn(finalizedOn(host)) > 0 };
    });
    return { hosts, places: this.#places.totals.map((place) => ({ ...place })), windows: new Map() };
  }

  #window(key: string, choose: (periods: readonly Period[]) => readonly Period[]): TimeWindow {
    return remember(this.#now.windows, key, () => {
      const hosts: HostWindow[] = [];
      for (const { host, isCurrent, isOver } of this.#now.hosts) {
        const periods = isCurrent ? choose(host.periods) : [];
        if (isOver || periods.length > 0) hosts.push(new HostWindow(host, periods));
      }
      return windowOf(hosts, () => {
        const lists = [];
        for (const { periods } of hosts) for (const { places } of periods) lists.push(places);
        return this.#places.sum(lists);
      });
    });
  }
}
