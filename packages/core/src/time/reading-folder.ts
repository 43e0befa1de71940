/**
 * Folds one host's readings of a step for sending. Each rank's useful time always travels, since a small difference shows
 * only over minutes. Any other column is its mean while all ranks are near that.
 */
import {
  timeColumns,
  totalColumns,
  type Column,
  type FoldedReading,
  type TimeColumn,
} from '../model/folded-reading.ts';
import { unpackRanks } from '../model/rank-runs.ts';
import type { TimeCounter, TimeReading } from '../model/time-reading.ts';
import { greatestOfColumn, leastOfColumn, meanOfColumn, realigner, sumColumn, valueAt } from './columns.ts';

/** A host with up to this many ranks loses nothing. */
const FEW_RANKS = 8;
const MEMORY_TOLERANCE = 0.05;

const PARTS: Record<'samples' | 'usefulSamples', TimeCounter[]> = {
  samples: ['outside', 'afterPoll', 'local', 'polling', 'blocked'],
  usefulSamples: ['outside', 'afterPoll'],
};

interface Scale {
  mean: number;
  samples: number;
  procMs: number;
}

const ofChance = ({ mean }: Scale): number => 2 + 4 * Math.sqrt(mean);
const ofProcessor = ({ procMs }: Scale): number => procMs / 100;
/** For a column of which it matters whether a rank has any. The tolerance is then less than the mean. */
const unlessNone = (mean: number, tolerance: number): number => Math.min(mean / 2, tolerance);
const ofClock = ({ mean }: Scale): number => unlessNone(mean, 50 + mean / 1000);

/** How far from the mean a rank may be. */
const TOLERANCES: Record<TimeColumn, (scale: Scale) => number> = {
  samples: ({ mean }) => unlessNone(mean, 1 + mean / 200),
  usefulSamples: () => 0,
  local: ({ samples }) => samples / 50,
  changed: ofChance,
  afterPoll: ofChance,
  runningMs: ofClock,
  startUpMs: () => 0,
  finalizeMs: ofClock,
  // The pace needs only their sum, and the rules only whether a rank has next to none.
  calls: ({ mean }) => (mean < 10 ? 0 : mean / 2),
  procMs: ofClock,
  cpuMs: ofProcessor,
  runQueueMs: ofProcessor,
  throttledMs: ofProcessor,
  stolenMs: ofProcessor,
  ioMs: ofProcessor,
  majorFaults: ({ procMs }) => procMs / 1000,
};

const indexOf = (name: TimeColumn): number => timeColumns.indexOf(name);
const CLOCKS = (['runningMs', 'startUpMs', 'finalizeMs'] as const).map(indexOf);

interface Sums {
  counts: Column[];
  spanMs: number;
}

export class ReadingFolder {
  readonly #fewRanks: number;
  #ranks: number[] = [];
  /** The counters of the latest reading. */
  #read: Column[] = timeColumns.map(() => 0);
  /** Up to the latest reading, and up to the one before. */
  #total: Sums = { counts: this.#read, spanMs: 0 };
  #before = this.#total;

  constructor(fewRanks = FEW_RANKS) {
    this.#fewRanks = fewRanks;
  }

  /** `replacesLast`: the last one was never sent, and this one's span includes it. */
  fold(reading: TimeReading, replacesLast = false): FoldedReading {
    const { counters, gauges, ...rest } = reading;
    this.#align(unpackRanks(reading.ranks));
    if (!replacesLast) this.#before = this.#total;
    const before = this.#before;
    const counts = this.#add(timeColumns.map((name) => columnOf(counters, name)));
    this.#total = { counts, spanMs: before.spanMs + reading.spanMs };
    const gains = counts.map((column, index) =>
      column.map((count, at) => Math.max(0, count - valueAt(before.counts[index] ?? 0, at))),
    );
    const isExact = this.#ranks.length <= this.#fewRanks;
    return {
      ...rest,
      startMs: before.spanMs,
      gains: foldColumns(gains, isExact),
      totals: foldColumns(counts.slice(0, totalColumns.length), isExact),
      gauges: isExact ? gauges : foldGauges(gauges),
    };
  }

  /** Returns the new totals. */
  #add(read: Column[]): number[][] {
    const earlier = this.#read;
    this.#read = read;
    const ageIn = (columns: Column[], at: number): number =>
      CLOCKS.reduce((sum, index) => sum + valueAt(columns[index] ?? 0, at), 0);
    // A rank whose process was replaced counts from 0 again.
    const isAnew = this.#ranks.map((_, at) => ageIn(read, at) < ageIn(earlier, at));
    return read.map((column, index) => {
      const [last = 0, total = 0] = [earlier[index], this.#total.counts[index]];
      return isAnew.map(
        (anew, at) => valueAt(total, at) + Math.max(0, valueAt(column, at) - (anew ? 0 : valueAt(last, at))),
      );
    });
  }

  /** A host's ranks appear one by one. */
  #align(ranks: number[]): void {
    if (ranks.length === this.#ranks.length && ranks.every((rank, at) => rank === this.#ranks[at])) return;
    const move = realigner(this.#ranks, ranks);
    this.#ranks = ranks;
    this.#read = this.#read.map(move);
    this.#total = { ...this.#total, counts: this.#total.counts.map(move) };
    this.#before = { ...this.#before, counts: this.#before.counts.map(move) };
  }
}

function columnOf(counters: TimeReading['counters'], name: TimeColumn): Column {
  const parts = name === 'samples' || name === 'usefulSamples' ? PARTS[name] : [name];
  return sumColumn(
    parts.map((part) => ({ counts: [counters[part].slice()] })),
    0,
  );
}

function foldColumns(columns: number[][], isExact: boolean): Column[] {
  const [samples = [], useful = []] = columns;
  const [meanSamples, procMs] = [meanOfColumn(samples), meanOfColumn(columns[indexOf('procMs')] ?? 0)];
  const folded = timeColumns.slice(0, columns.length).map((name, index) => {
    const column = columns[index] ?? [];
    // Only the longest is ever told.
    if (name === 'startUpMs') return greatestOfColumn(column);
    return foldColumn(column, (mean) =>
      isExact ? 0 : TOLERANCES[name]({ mean, samples: meanSamples, procMs }),
    );
  });
  const [shared] = folded;
  // A rank keeps its useful share where its number of samples gives way to the host's.
  if (typeof shared === 'number' && samples.some((own) => own !== shared))
    folded[1] = useful.map((count, at) => Math.round((count * shared) / (samples[at] ?? shared)));
  return folded;
}

function foldColumn(column: number[], toleranceAt: (mean: number) => number): Column {
  const [least, mean, most] = [leastOfColumn(column), meanOfColumn(column), greatestOfColumn(column)];
  if (least === most) return most;
  if (Math.max(most - mean, mean - least) > toleranceAt(mean)) return column;
  return mean >= 100 ? Math.round(mean) : Math.round(mean * 100) / 100;
}

function foldGauges(gauges: TimeReading['gauges']): FoldedReading['gauges'] {
  const [cpus = ''] = gauges.cpus;
  return {
    mpiThreads: foldColumn(gauges.mpiThreads, () => 0),
    busyThreads: foldColumn(gauges.busyThreads, () => 0),
    cpus: gauges.cpus.every((each) => each === cpus) ? cpus : gauges.cpus,
    residentKiB: foldColumn(gauges.residentKiB, (mean) => MEMORY_TOLERANCE * mean),
  };
}
