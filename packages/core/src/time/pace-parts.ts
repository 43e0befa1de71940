/** A step's pace over parts of its time that are long enough to compare. */
import type { PlaceTimeRow, TimeEntry } from '../model/time.ts';
import { sumOf } from '../state/held-bytes.ts';
import { placesOf } from '../state/packed-entries.ts';
import { percentile } from '../statistics/summary.ts';
import { isSamePhase } from './phases.ts';

/** Readings come a little early or late. */
export const NEARLY = 0.9;
const PARTS_PER_SPAN = 5;

export interface PacePart {
  ms: number;
  calls: number;
  startMs: number;
  /** The last of its entries. */
  entry: TimeEntry;
}

/** In calls a second. */
export const paceIn = ({ calls, ms }: PacePart): number => (calls * 1000) / ms;

export const lengthOf = (parts: readonly PacePart[]): number => sumOf(parts, ({ ms }) => ms);

/** Those with a known pace, at these places. The first entry is left out: a program is still settling then. */
export function entriesAt(entries: readonly TimeEntry[], places: readonly PlaceTimeRow[]): TimeEntry[] {
  return entries
    .slice(1)
    .filter((entry) => entry.callsPerSecond !== null && isSamePhase(placesOf(entry), places));
}

/** Oldest first. The last one ends with the last entry. */
export function partsOf(entries: readonly TimeEntry[], spanMs: number): PacePart[] {
  const parts: PacePart[] = [];
  let open: PacePart | undefined;
  for (const entry of entries.toReversed()) {
    open ??= { ms: 0, calls: 0, startMs: 0, entry };
    open.ms += entry.paceMs;
    open.calls += ((entry.callsPerSecond ?? 0) * entry.paceMs) / 1000;
    open.startMs = Math.max(0, entry.atMs - entry.paceMs);
    if (open.ms < (NEARLY * spanMs) / PARTS_PER_SPAN) continue;
    parts.push(open);
    open = undefined;
  }
  return parts.toReversed();
}

/** Leaves out pauses, in which ranks hang, are suspended or write a checkpoint: less than one call a rank. */
export function movingIn(parts: readonly PacePart[], stepSize: number): PacePart[] {
  return parts.filter(({ calls }) => calls >= stepSize);
}

/** The median over the last parts that together last a span. */
export function latestPace(parts: readonly PacePart[], spanMs: number): number {
  let ms = 0;
  const first = parts.findLastIndex((part) => (ms += part.ms) >= NEARLY * spanMs);
  return paceQuantile(parts.slice(Math.max(0, first)));
}

/** The pace that so much of the time was at or below. It is 0 with no parts. */
export function paceQuantile(parts: readonly PacePart[], share = 0.5): number {
  let leftMs = share * lengthOf(parts);
  const found = parts.toSorted((a, b) => paceIn(a) - paceIn(b)).find(({ ms }) => (leftMs -= ms) <= 0);
  return found ? paceIn(found) : 0;
}

/** The standard deviation of the pace's logarithm, from its changes over a span, so that a slow trend adds little. */
export function variationOf(parts: readonly PacePart[]): number {
  const lag = Math.min(PARTS_PER_SPAN, Math.floor(parts.length / 2));
  const levels = parts.map((part) => Math.log(paceIn(part)));
  const changes = levels.slice(lag).map((level, index) => Math.abs(level - (levels[index] ?? level)));
  // For normal noise, the median difference of two values is within 5% of that.
  return percentile(changes, 50);
}
