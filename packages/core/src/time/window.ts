/** A stretch of a step's time, over all hosts that have told of it. Nothing is summed or listed until it is asked for. */
import { timeColumns, type Column, type TimeColumn } from '../model/folded-reading.ts';
import type { PortTime, SocketTime } from '../model/link-time.ts';
import type { PlaceTime } from '../model/time-reading.ts';
import { sumOf } from '../state/held-bytes.ts';
import { greatestOfColumn, meanOfColumn, sumColumn, valueAt } from './columns.ts';
import type { HostPeriods } from './host-periods.ts';
import { joinPorts, joinSockets } from './link-sums.ts';
import type { Period } from './period.ts';
import type { Work } from './work.ts';

const INDEXES = new Map(timeColumns.map((name, index) => [name, index]));
const FINALIZE = timeColumns.indexOf('finalizeMs');

/** For each rank, or for all: above 0 once it has called MPI_Finalize. */
export const finalizedOn = ({ total }: HostPeriods): Column => total.counts[FINALIZE] ?? 0;

export const shareOf = (part: number, samples: number): number =>
  Math.min(1, Math.max(0, part / (samples || 1)));

/** As many plain samples would give the useful share the same error. Each correction for the sampler's delay adds to it. */
export function effectiveSamplesOf(samples: number, useful: number, changed: number): number {
  const variance = samples * useful * (1 - useful) + 1;
  return (samples * variance) / (variance + changed);
}

/* oxlint-disable typescript/no-unsafe-declaration-merging -- The class's static block defines them. */
export interface GroupTime extends Readonly<Record<TimeColumn, number>> {}

/** All ranks of a host, with the mean of every column by its name. */
export class GroupTime {
  static {
    timeColumns.forEach((name, index) =>
      Object.defineProperty(this.prototype, name, {
        get(this: GroupTime): number {
          return this.read(this.host.columnAt(index));
        },
      }),
    );
  }

  readonly host: HostWindow;
  /** Its ranks' places in the host's columns. */
  readonly first: number;
  readonly count: number;

  constructor(host: HostWindow, first = 0, count = host.size) {
    this.host = host;
    this.first = first;
    this.count = count;
  }

  get ranks(): RankTime[] {
    return this.host.ranks.slice(this.first, this.first + this.count);
  }

  /** This and `waiting` are shares of its samples, and 0 where it has none. */
  get useful(): number {
    return shareOf(this.usefulSamples, this.samples);
  }

  get waiting(): number {
    const { samples } = this;
    return shareOf(samples - this.usefulSamples - this.local, samples);
  }

  /** It has called MPI_Finalize, in this window or before. */
  get hasFinalized(): boolean {
    return this.read(finalizedOn(this.host.latest)) > 0;
  }

  get mpiThreads(): number {
    return this.read(this.host.latest.gauges.mpiThreads);
  }

  get busyThreads(): number {
    return this.read(this.host.latest.gauges.busyThreads);
  }

  read(column: Column): number {
    return meanOfColumn(column);
  }
}

/** A group of one. */
export class RankTime extends GroupTime {
  constructor(host: HostWindow, index: number) {
    super(host, index, 1);
  }

  get rank(): number {
    return this.host.latest.ranks[this.first] ?? -1;
  }

  get cpus(): string {
    const { cpus } = this.host.latest.gauges;
    return typeof cpus === 'string' ? cpus : (cpus[this.first] ?? '');
  }

  override read(column: Column): number {
    return valueAt(column, this.first);
  }
}

export class HostWindow {
  readonly name: string;
  readonly size: number;
  readonly latest: HostPeriods;
  /** Oldest first. */
  readonly periods: readonly Period[];
  readonly #columns: (Column | undefined)[] = [];
  #ranks: RankTime[] | undefined;
  #sockets: SocketTime | undefined;

  constructor(latest: HostPeriods, periods: readonly Period[]) {
    this.name = latest.name;
    this.size = latest.ranks.length;
    this.latest = latest;
    this.periods = periods;
  }

  columnAt(index: number): Column {
    return (this.#columns[index] ??= sumColumn(this.periods, index));
  }

  column(name: TimeColumn): Column {
    return this.columnAt(INDEXES.get(name) ?? -1);
  }

  /** Only for a host that is odd. */
  get ranks(): RankTime[] {
    return (this.#ranks ??= this.latest.ranks.map((_, index) => new RankTime(this, index)));
  }

  /** One group if its ranks are alike in those columns, and otherwise one for each rank. */
  groupsBy(...columns: (TimeColumn | Column)[]): GroupTime[] {
    const isAlike = columns.every(
      (each) => typeof (typeof each === 'string' ? this.column(each) : each) === 'number',
    );
    return isAlike ? [new GroupTime(this)] : this.ranks;
  }

  get sockets(): SocketTime | undefined {
    return (this.#sockets ??= this.periods.map(({ sockets }) => sockets).reduce(joinSockets, undefined));
  }

  get ports(): PortTime[] | undefined {
    return this.periods.map(({ ports }) => ports).reduce(joinPorts, undefined);
  }
}

export interface TimeWindow {
  hosts: HostWindow[];
  rankCount: number;
  /** Between MPI_Init and MPI_Finalize, for the rank that had the most. */
  elapsedMs: number;
  /** Over all hosts, in no order. */
  places: () => readonly PlaceTime[];
}

export function windowOf(hosts: HostWindow[], places: TimeWindow['places']): TimeWindow {
  const rankCount = sumOf(hosts, ({ size }) => size);
  return { hosts, rankCount, elapsedMs: greatestIn(hosts, 'runningMs'), places };
}

/** For a caller that will read every column of every host. */
export function* sumColumns({ hosts }: TimeWindow): Work<void> {
  for (const host of hosts) {
    timeColumns.forEach((_, index) => host.columnAt(index));
    yield;
  }
}

export function greatest<Item>(items: readonly Item[], valueOf: (item: Item) => number): number {
  return items.reduce((most, item) => Math.max(most, valueOf(item)), 0);
}

export const greatestIn = (hosts: readonly HostWindow[], name: TimeColumn): number =>
  greatest(hosts, (host) => greatestOfColumn(host.column(name)));

export const rankCountOf = (groups: readonly GroupTime[]): number => sumOf(groups, ({ count }) => count);

/** These two are over their ranks. */
export const sumOver = (groups: readonly GroupTime[], valueOf: (group: GroupTime) => number): number =>
  sumOf(groups, (group) => group.count * valueOf(group));

export const meanOver = (groups: readonly GroupTime[], valueOf: (group: GroupTime) => number): number =>
  sumOver(groups, valueOf) / rankCountOf(groups);

/** In processors a rank: 1 is one processor all the time. Null where /proc has shown none of them. */
export function processorShare(groups: readonly GroupTime[], name: TimeColumn): number | null {
  const overMs = sumOver(groups, ({ procMs }) => procMs);
  return overMs > 0 ? sumOver(groups, (group) => group.read(group.host.column(name))) / overMs : null;
}
