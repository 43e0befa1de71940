/** Where a step's time went, in its last seconds or since it began. */
import { countUp } from '../collections/lists.ts';
import { sortRanks } from '../formats/ranks.ts';
import { isOfTime } from '../model/advisory.ts';
import { packRanks, type RankRuns } from '../model/rank-runs.ts';
import { ranksPerShare, usefulShareOf, type TimeEntry, type TimeSummary } from '../model/time.ts';
import { isLost } from '../state/run-state.ts';
import { openAdvisories, type StepState } from '../state/step-state.ts';
import { percentile } from '../statistics/summary.ts';
import { errorOf } from '../time/efficiency.ts';
import { FEWEST_SAMPLES } from '../time/summarize.ts';

export const timeSpans = ['recent', 'whole'] as const;
export type TimeSpan = (typeof timeSpans)[number];

/** A share stands out if it is this far from the median, and so far that sampling alone puts one there in few looks. */
const OUTLIER = { difference: 0.05, looksPerError: 1000 };
const FRESH_MS = 10_000;

export interface TimeFigures extends TimeSummary {
  span: TimeSpan;
  /** When the span ends, on the clock of the step's history. */
  untilMs: number;
  /** How long before the moment on show that is, if it is longer than readings take to come. */
  behindMs: number | null;
  hasEnoughSamples: boolean;
  medianUseful: number;
  /** A useful share further than this from the median is no accident of sampling. */
  outlierDistance: number;
}

export interface TimeView {
  size: number;
  /** Null, unless this is an earlier moment of the step. */
  pastMs: number | null;
  /** Its ranks run now, so more readings are expected. */
  isLive: boolean;
  /** They may run, but nobody reports on them. */
  isLost: boolean;
  /** Those that there are figures for. Sums over the whole step are kept only for its present. */
  spans: TimeSpan[];
  figures: TimeFigures | null;
  /** Whatever the span. */
  whole: Pick<TimeSummary, 'startUpMs' | 'finalizeMs' | 'waitingCoreHours'> | null;
  /** What the open advisories on time name. */
  namedRanks: RankRuns;
  blamedHosts: string[];
}

/** Unless a span is `wanted`, it shows the last seconds of a step that runs, and the whole of one that has ended. */
export function timeView(step: StepState, wanted?: TimeSpan): TimeView {
  const whole = step.timeTotal;
  const summaries = { recent: step.time.at(-1)?.recent, whole };
  const spans = timeSpans.filter((each) => summaries[each]);
  const hasEnded = step.outcome !== null;
  const span = spans.find((each) => each === (wanted ?? (hasEnded ? 'whole' : 'recent'))) ?? spans[0];
  const summary = span && summaries[span];
  const advisories = openAdvisories(step).filter(isOfTime);
  return {
    size: step.size,
    pastMs: step.pastMs,
    isLive: !hasEnded && step.pastMs === null && !isLost(step.run),
    isLost: !hasEnded && isLost(step.run),
    spans,
    figures: span && summary ? figuresOf(step, span, summary) : null,
    whole: whole && {
      startUpMs: whole.startUpMs,
      finalizeMs: whole.finalizeMs,
      waitingCoreHours: whole.waitingCoreHours,
    },
    namedRanks: packRanks(sortRanks(new Set(advisories.flatMap(({ culprits }) => culprits)))),
    blamedHosts: [...new Set(advisories.flatMap(({ hosts = [] }) => hosts))],
  };
}

function figuresOf(step: StepState, span: TimeSpan, summary: TimeSummary): TimeFigures {
  const entry = step.time.at(-1);
  const nowMs = step.pastMs ?? step.history.at(-1)?.atMs ?? 0;
  const behindMs = nowMs - (entry?.atMs ?? nowMs);
  const isSampled = step.outcome === null && step.ranks.count('finalizing', 'finished') < step.size;
  const medianUseful = medianOf(summary, step.size);
  const error = errorOf(medianUseful, summary.samples);
  return {
    ...summary,
    span,
    untilMs: entry?.atMs ?? nowMs,
    behindMs: entry && isSampled && behindMs > freshMsOf(step, entry) ? behindMs : null,
    hasEnoughSamples: summary.samples >= FEWEST_SAMPLES,
    medianUseful,
    outlierDistance: Math.max(
      OUTLIER.difference,
      Math.sqrt(2 * Math.log(step.size * OUTLIER.looksPerError)) * error,
    ),
  };
}

/** For so long after an entry, the next is not yet overdue. In the past, its own span may be that of many thinned ones. */
export function freshMsOf({ pastMs }: StepState, { paceMs }: TimeEntry): number {
  return pastMs === null ? Math.max(FRESH_MS, 3 * paceMs) : FRESH_MS;
}

function medianOf(summary: TimeSummary, size: number): number {
  const shares = countUp(summary.usefulByRank.length).flatMap(
    (index) => usefulShareOf(summary, index * ranksPerShare(size), size) ?? [],
  );
  return shares.length > 0 ? percentile(shares, 50) : summary.useful;
}

export function isTimeOutlier(figures: TimeFigures, useful: number): boolean {
  return figures.hasEnoughSamples && Math.abs(useful - figures.medianUseful) > figures.outlierDistance;
}

export interface RankShare {
  useful: number;
  /** Or else it is known only of the rank and its neighbours together. */
  isOwn: boolean;
}

/** Returns each rank's useful share, or null for one that was not measured. */
export function rankShares(figures: TimeFigures, size: number): (rank: number) => RankShare | null {
  const { ranks, medianUseful } = figures;
  const listed = new Map(ranks.map(({ rank, useful }) => [rank, useful]));
  const width = ranksPerShare(size);
  const groupOf = (rank: number): number => Math.floor(rank / width);
  const taken = new Set(ranks.map(({ rank }) => groupOf(rank)));
  // Ranks that are not listed lie nearer to the median than any that is, whatever their listed neighbour's share.
  const reach = Math.min(...ranks.map(({ useful }) => Math.abs(useful - medianUseful)));
  return (rank) => {
    const own = listed.get(rank);
    if (own !== undefined) return { useful: own, isOwn: true };
    const useful = usefulShareOf(figures, rank, size);
    if (useful === null) return null;
    const bounded = Math.min(medianUseful + reach, Math.max(medianUseful - reach, useful));
    return { useful: taken.has(groupOf(rank)) ? bounded : useful, isOwn: width === 1 };
  };
}
