import type { RunEvent } from '../model/events.ts';
import { limits } from '../model/limits.ts';
import { openAdvisories } from '../state/step-state.ts';
import { recentMsOf, type StepTime } from './step-time.ts';
import { paceOf, summarizing } from './summarize.ts';
import { finish, type Work } from './work.ts';

/** What the log gets of the readings that have come in the last `sinceEntryMs`. */
export function timeEvents(time: StepTime, sinceEntryMs: number): RunEvent[] {
  return [...finish(entryEvents(time, sinceEntryMs)), ...finish(totalEvents(time))];
}

/** A round of readings may wait for the next, to be summed with it, in a step that has run for so long at so even a pace. */
const STEADY = { afterMs: 120_000, paceWithin: 0.05 };

/** Nothing is amiss, and the next entry's summary would still reach back to the last. */
export function isSteady(time: StepTime, sinceEntryMs: number): boolean {
  const { step } = time;
  const { atMs = 0, callsPerSecond } = step.time.at(-1) ?? {};
  if (atMs < STEADY.afterMs || !callsPerSecond || 2 * sinceEntryMs > recentMsOf(step.run.meta)) return false;
  const pace = paceOf(step, time.last(sinceEntryMs)) ?? 0;
  return Math.abs(pace / callsPerSecond - 1) <= STEADY.paceWithin && openAdvisories(step).length === 0;
}

export function* entryEvents(time: StepTime, sinceEntryMs: number): Work<RunEvent[]> {
  const { step } = time;
  const recent = yield* summarizing(step, time.last(recentMsOf(step.run.meta)), limits.time.recentRows);
  yield;
  const sinceEntry = time.last(sinceEntryMs);
  if (!recent || sinceEntry.elapsedMs === 0) return [];
  const entry = {
    atMs: Math.max(step.history.at(-1)?.atMs ?? 0, (step.time.at(-1)?.atMs ?? -1) + 1),
    callsPerSecond: paceOf(step, sinceEntry),
    paceMs: Math.round(sinceEntry.elapsedMs),
    recent,
    advisories: openAdvisories(step).map(({ id }) => id),
  };
  return [{ type: 'time', step: step.id, entry }];
}

export function* totalEvents(time: StepTime): Work<RunEvent[]> {
  const total = yield* summarizing(time.step, time.total(), limits.time.totalRows, time.earlierPlaces);
  return total ? [{ type: 'time-total', step: time.step.id, total }] : [];
}
