import { formatDuration } from '@rankwatch/core';

const INTERVAL_SECONDS = [
  0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200,
];
const DAY_MS = 86_400_000;
/** A label needs room after its tick. */
const LAST_TICK_SHARE = 0.9;

/** Round times on the run's clock. Late in a run, neighbours may read alike, and only the first is kept. */
export function timeTicks(firstMs: number, lastMs: number, maxTicks: number): number[] {
  const spanMs = lastMs - firstMs;
  const leastMs = spanMs / maxTicks;
  const intervalMs =
    INTERVAL_SECONDS.map((seconds) => seconds * 1000).find((ms) => ms >= leastMs) ??
    Math.ceil(leastMs / DAY_MS) * DAY_MS;
  const first = Math.ceil(firstMs / intervalMs);
  const last = Math.floor((firstMs + spanMs * LAST_TICK_SHARE) / intervalMs);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * intervalMs).filter(
    (ms, index) => index === 0 || formatDuration(ms) !== formatDuration(ms - intervalMs),
  );
}
