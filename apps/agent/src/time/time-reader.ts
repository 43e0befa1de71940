import {
  blankReading,
  limits,
  ReadingFolder,
  timeCounters,
  type FoldedReading,
  type RankSummary,
} from '@rankwatch/core';
import type { TimeSampler } from '@rankwatch/native';
import type { Moment } from '../ranks/outside-view.ts';
import { isGone, type LocalStep } from '../ranks/roster.ts';
import { LinkSource, type LinkSourceOptions } from './link-source.ts';
import { PlaceSums } from './place-sums.ts';
import { ProcessorSource } from './processor-source.ts';
import { sightingOf } from './python-waits.ts';
import { RankTimer } from './rank-timer.ts';
import type { TimeSource } from './time-source.ts';

const READ_EVERY_MS = 2000;
const THRIFTY = { earlyEveryMs: 5000, earlyForMs: 60_000, laterEveryMs: 10_000 };
/** Samples come at a pace of their own, and one that is a little early is nearer than the next. */
const NEARLY = 0.9;
/** Shorter stops are how some tools throttle a process, and how its stack is taken. */
const SUSPENDED_AFTER_MS = 1000;

export interface TimeReaderOptions extends LinkSourceOptions {
  sampler: TimeSampler;
  /** By step. Whoever sends them takes them out. */
  readings: Map<string, FoldedReading>;
}

/** Composes the readings of this host's ranks of one step. */
export class TimeReader {
  readonly #step: LocalStep;
  readonly #options: TimeReaderOptions;
  readonly #sources: TimeSource[] = [new ProcessorSource()];
  readonly #places = new PlaceSums();
  readonly #folder = new ReadingFolder();
  readonly #timers = new Map<number, RankTimer>();
  /** The same, by rank. */
  #ranks: RankTimer[] = [];
  #moment: Moment | undefined;
  #startMs: number | undefined;
  #readAtMs = 0;
  #stoppedAtMs: number | undefined;
  #wasSuspended = false;
  #hasReadLast = false;

  constructor(step: LocalStep, options: TimeReaderOptions) {
    this.#step = step;
    this.#options = options;
    this.#sources.push(new LinkSource(step, options));
  }

  /** At each sample of the step, after its ranks have been reported. `isFinal`: the last reading will soon be wanted. */
  look(moment: Moment, summaries: readonly RankSummary[], isFinal: boolean): void {
    const { clockMs } = moment;
    this.#moment = moment;
    if (this.#startMs === undefined) this.#startMs = this.#readAtMs = clockMs;
    this.#followRanks();
    this.#skipSuspension(clockMs);
    this.#notePythonLines(summaries);
    const hasNames = isFinal && this.#collect();
    if (isGone(this.#step)) return hasNames ? this.readLast() : undefined;
    this.#hasReadLast = false;
    for (const source of this.#sources) source.look?.(this.#ranks, moment);
    const isDue = clockMs - this.#readAtMs >= NEARLY * this.#everyMs(clockMs - this.#startMs);
    const mayBeSuspended = this.#stoppedAtMs !== undefined && !this.#wasSuspended;
    if (isDue && !mayBeSuspended && !this.#options.readings.has(this.#step.id)) this.#read(moment);
  }

  /** It takes the place of one that has not been sent. */
  readLast(): void {
    if (this.#moment && !this.#hasReadLast) this.#read(this.#moment);
    this.#hasReadLast = true;
  }

  close(): void {
    for (const timer of this.#ranks) timer.close();
  }

  /** Returns whether all places have their names. */
  #collect(): boolean {
    for (const timer of this.#ranks) timer.collect(this.#places);
    return this.#places.name();
  }

  #notePythonLines(summaries: readonly RankSummary[]): void {
    for (const summary of summaries) {
      const tracker = this.#timers.get(summary.rank)?.tracker;
      const sighting = tracker?.status === 'alive' && sightingOf(tracker, summary);
      if (sighting) this.#places.python.see(sighting);
    }
  }

  #everyMs(ageMs: number): number {
    if (!this.#options.isThrifty) return READ_EVERY_MS;
    return ageMs < THRIFTY.earlyForMs ? THRIFTY.earlyEveryMs : THRIFTY.laterEveryMs;
  }

  #followRanks(): void {
    const { members } = this.#step;
    const timers = this.#timers;
    for (const [rank, timer] of timers) {
      const { tracker } = timer;
      if (tracker.status === 'gone' || tracker.unwatchedReason !== undefined) timer.collect(this.#places);
      else if (members.get(rank) === tracker) continue;
      timer.close();
      if (members.get(rank) !== tracker || tracker.unwatchedReason !== undefined) timers.delete(rank);
    }
    let hasChanged = timers.size < this.#ranks.length;
    for (const [rank, member] of members) {
      if (timers.has(rank) || member.isUnreached || member.unwatchedReason !== undefined) continue;
      if (timers.size >= limits.time.ranksPerHost) break;
      timers.set(rank, new RankTimer(rank, member, this.#options.sampler));
      hasChanged = true;
    }
    if (hasChanged) this.#ranks = [...timers.values()].toSorted((a, b) => a.rank - b.rank);
  }

  /** Nothing says just when the step was stopped or continued, so the samples on both sides are dropped too. */
  #skipSuspension(clockMs: number): void {
    const living = this.#ranks.filter(({ tracker }) => tracker.status !== 'gone');
    const isStopped = living.length > 0 && living.every(({ tracker }) => tracker.status === 'stopped');
    this.#stoppedAtMs = isStopped ? (this.#stoppedAtMs ?? clockMs) : undefined;
    const isSuspended = clockMs - (this.#stoppedAtMs ?? clockMs) >= SUSPENDED_AFTER_MS;
    if (isSuspended || this.#wasSuspended) for (const timer of living) timer.discard();
    this.#wasSuspended = isSuspended;
  }

  #read(moment: Moment): void {
    const ranks = this.#ranks;
    const { readings } = this.#options;
    if (ranks.length === 0) return;
    const unsent = readings.get(this.#step.id);
    const reading = blankReading(ranks.map(({ rank }) => rank));
    reading.spanMs = moment.clockMs - this.#readAtMs + (unsent?.spanMs ?? 0);
    this.#readAtMs = moment.clockMs;
    this.#collect();
    for (const counter of timeCounters)
      reading.counters[counter] = ranks.map((timer) => timer.count(counter));
    reading.gauges.mpiThreads = ranks.map(({ mpiThreads }) => mpiThreads);
    this.#places.putBack(unsent?.places ?? []);
    reading.places = this.#places.take();
    for (const source of this.#sources) source.fill(reading, ranks, moment);
    readings.set(this.#step.id, this.#folder.fold(reading, unsent !== undefined));
  }
}
