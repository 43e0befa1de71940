import { Cron } from 'croner';

export interface Schedule {
  /** Five fields, or six with seconds first, or a name such as `@daily`. */
  cron: string;
  timezone: string;
}

/**
 * The first time after `afterMs`, or null if there is none. A time that daylight saving skips comes as soon as the clock
 * has jumped, and one that it repeats comes once.
 */
export function nextTime({ cron, timezone }: Schedule, afterMs: number): number | null {
  const pattern = new Cron(cron, { timezone });
  // From within a repeated hour, the next time on the clock can be one that has passed.
  let next = pattern.nextRun(new Date(afterMs));
  while (next && next.getTime() <= afterMs) next = pattern.nextRun(next);
  return next?.getTime() ?? null;
}

export function nextTimes(schedule: Schedule, afterMs: number, count: number): number[] {
  const next = count > 0 ? nextTime(schedule, afterMs) : null;
  return next === null ? [] : [next, ...nextTimes(schedule, next, count - 1)];
}
