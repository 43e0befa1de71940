/**
 * Holds a track's levels against its baseline. That is its first level, or the one that was accepted, and it follows
 * every improvement that lasts. No slowdown moves it, so a regression stands until the level is back or somebody accepts it.
 */
import { median } from '../../statistics/summary.ts';
import type { Step } from '../results.ts';
import { changesBetween } from './changes.ts';
import type { Acceptance, SlowSize } from './records.ts';
import { LEAST_STEP } from './places.ts';
import type { Stretch } from './steps.ts';
import { compareStamps, slownessOf, stampOf, type Stamp, type Track } from './tracks.ts';

/** A start is known to within this many runs. */
const START_RUNS = 2;
/** An accepted level rests on few runs, so the same level may later be estimated this many times the noise away. */
const ACCEPTED_NOISES = 3;

/** An improvement of fewer runs may be luck, and its end is no regression. */
const IMPROVED_RUNS = 7;

interface Span extends Stretch {
  to: number;
}

/** Where the search begins, and the levels that are left to look at. */
interface Start {
  baseline: number;
  slow?: SlowSize;
  spans: Span[];
}

export interface Earlier {
  acceptance?: Acceptance | undefined;
  /** It is never older than the acceptance. */
  carried?: SlowSize | undefined;
}

const gapOf = ({ unit }: Track, from: number, to: number): number =>
  slownessOf(to, unit) - slownessOf(from, unit);
const countBefore = ({ points }: Track, stamp: Stamp): number =>
  points.filter((point) => compareStamps(point, stamp) < 0).length;
const countThrough = ({ points }: Track, stamp: Stamp): number =>
  points.filter((point) => compareStamps(point, stamp) <= 0).length;

export function slowSizeOf(
  track: Track,
  levels: readonly Stretch[],
  earlier: Earlier = {},
): SlowSize | undefined {
  const { points, sizeBytes } = track;
  const spans = levels.map((each, index) => ({ ...each, to: levels[index + 1]?.from ?? points.length }));
  const start = startOf(track, spans, earlier);
  let { baseline, slow } = start;
  for (const { from, level } of start.spans) {
    const [first, last] = [points[from], points.at(-1)];
    if (!first || !last) continue;
    const gap = gapOf(track, baseline, level);
    if (gap < LEAST_STEP) {
      const isLuck = gap <= -LEAST_STEP && !hasLasted(track, spans, { from, level });
      if ((slow || gap < 0) && !isLuck) baseline = level;
      slow = undefined;
      continue;
    }
    const step: Step = {
      ...stampOf(first),
      changes: changesBetween(points[from - 1]?.context ?? null, first.context),
    };
    const settledAt = (points[from + START_RUNS] ?? last).at;
    const now = { after: level, last: stampOf(last) };
    if (!slow) {
      const begun = { since: step, worsened: null, from: stampOf(first), settledAt, goodRuns: from };
      slow = { sizeBytes, before: baseline, ...begun, ...now };
    } else if (from > 0 && compareStamps(first, slow.from) > 0) {
      const isWorse = gapOf(track, slow.after, level) > 0;
      slow = { ...slow, ...now, from: stampOf(first), worsened: isWorse ? step : null };
    } else slow = { ...slow, ...now };
  }
  return slow;
}

/** Whether the track has been this fast for long, then or earlier. */
const hasLasted = (track: Track, spans: Span[], { from, level }: Stretch): boolean =>
  spans.some(
    (span) =>
      span.from <= from &&
      span.to - span.from >= IMPROVED_RUNS &&
      gapOf(track, level, span.level) < LEAST_STEP,
  );

function startOf(track: Track, spans: Span[], { acceptance, carried }: Earlier): Start {
  const plain = { baseline: spans[0]?.level ?? NaN, spans };
  return carried
    ? afterCarried(track, spans, carried)
    : ((acceptance && afterAccepted(track, spans, acceptance)) ?? plain);
}

/** Only what was measured since can end it. The few good runs that are left may not have been parted from the slow ones. */
function afterCarried(track: Track, spans: Span[], slow: SlowSize): Start {
  const [good, known] = [countBefore(track, slow.since), countThrough(track, slow.last)];
  const slowPart = ({ to }: Span): Span => ({
    from: good,
    to,
    level: median(track.points.slice(good, to).map(({ value }) => value)),
  });
  return {
    baseline: slow.before,
    slow: { ...slow, goodRuns: 0 },
    spans: spans.filter(({ to }) => to > known).map((span) => (span.from < good ? slowPart(span) : span)),
  };
}

/** The baseline is today's estimate of the accepted level, unless that has swallowed a further slowdown. */
function afterAccepted(track: Track, spans: Span[], { from, through, sizes }: Acceptance): Start | undefined {
  const own = sizes.find(({ sizeBytes }) => sizeBytes === track.sizeBytes);
  const first = countBefore(track, own?.from ?? from);
  const seen = through ? countThrough(track, through) : first + START_RUNS + 1;
  const after = (span: Span): Span[] => spans.slice(spans.indexOf(span) + 1);
  if (seen >= track.points.length) return { baseline: NaN, spans: [] };
  if (!own) {
    // A size that had not yet been found slower in the accepted step is accepted with it.
    const accepted = spans.findLast((span) => span.from < Math.min(seen, first + START_RUNS + 1));
    return accepted && { baseline: accepted.level, spans: after(accepted) };
  }
  const distanceOf = ({ level }: Span): number => Math.abs(gapOf(track, own.level, level));
  const [accepted = spans[0]] = spans
    .filter((span) => span.from < seen && span.to > first)
    .toSorted((a, b) => distanceOf(a) - distanceOf(b));
  if (!accepted) return undefined;
  if (gapOf(track, own.level, accepted.level) < LEAST_STEP + ACCEPTED_NOISES * scatterOf(track))
    return { baseline: accepted.level, spans: after(accepted) };
  const later = [accepted, ...after(accepted)].filter(({ to }) => to > seen);
  return { baseline: own.level, spans: later.map((span) => ({ ...span, from: Math.max(span.from, seen) })) };
}

/** The usual difference of neighbours, which is about one standard deviation. */
const scatterOf = (track: Track): number =>
  median(
    track.points
      .slice(1)
      .map(({ value }, index) => Math.abs(gapOf(track, track.points[index]?.value ?? value, value))),
  );
