const MAX_TICKS = 5;
const STEP_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200];
const DAY_MS = 86_400_000;

/** Round times between two moments of a run, in milliseconds. */
export function timeTicks(firstMs: number, lastMs: number): number[] {
  const leastMs = (lastMs - firstMs) / MAX_TICKS;
  const stepMs =
    STEP_SECONDS.map((seconds) => seconds * 1000).find((ms) => ms >= leastMs) ??
    Math.ceil(leastMs / DAY_MS) * DAY_MS;
  const ticks: number[] = [];
  for (let ms = Math.ceil(firstMs / stepMs) * stepMs; ms <= lastMs; ms += stepMs) ticks.push(ms);
  return ticks;
}
