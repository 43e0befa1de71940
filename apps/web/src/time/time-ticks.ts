const INTERVAL_SECONDS = [
  0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200,
];
const DAY_MS = 86_400_000;
/** A label needs room after its tick. */
const LAST_TICK_SHARE = 0.9;

/** Round times from the start of a run, in milliseconds. */
export function timeTicks(lastMs: number, maxTicks: number): number[] {
  const leastMs = lastMs / maxTicks;
  const intervalMs =
    INTERVAL_SECONDS.map((seconds) => seconds * 1000).find((ms) => ms >= leastMs) ??
    Math.ceil(leastMs / DAY_MS) * DAY_MS;
  return Array.from(
    { length: Math.floor((lastMs * LAST_TICK_SHARE) / intervalMs) + 1 },
    (_, index) => index * intervalMs,
  );
}
