/** Keeps a history within its limits by folding steps into the next. Every step that stays is still exact. */
import { RankwatchError } from '../model/error.ts';
import { isFailure } from '../model/fabric.ts';
import type { HistoryStep, SeenEvent } from '../model/history.ts';
import { limits } from '../model/limits.ts';
import { joinChanges } from './changes.ts';

const EVENTS_PER_STEP = 32;
/** Steps this recent are all equally worth keeping. Older ones are spaced in proportion to their age. */
const RECENT_MS = 60_000;

const lengths = new WeakMap<HistoryStep, number>();

export function withStep(history: readonly HistoryStep[], step: HistoryStep): HistoryStep[] {
  if (step.atMs <= (history.at(-1)?.atMs ?? -1))
    throw new RankwatchError('malformed', 'the steps of the history are not in the order of their times');
  const steps = [...history, step];
  for (;;) {
    const isTooLong = steps.reduce((sum, each) => sum + lengthOf(each), 0) > limits.historyLength;
    if (steps.length <= (isTooLong ? 2 : limits.historySteps)) return steps;
    const index = leastMissed(steps, isTooLong);
    const [earlier, later] = [steps[index], steps[index + 1]];
    if (earlier && later) steps.splice(index, 2, fold(earlier, later));
  }
}

export function firstEvents(events: readonly SeenEvent[]): SeenEvent[] {
  return events.toSorted((a, b) => Number(isFailure(b)) - Number(isFailure(a))).slice(0, EVENTS_PER_STEP);
}

function lengthOf(step: HistoryStep): number {
  const length = lengths.get(step) ?? JSON.stringify(step).length;
  lengths.set(step, length);
  return length;
}

/** Never the first or the last, so that the history spans the run. */
function leastMissed(steps: readonly HistoryStep[], isTooLong: boolean): number {
  const nowMs = steps.at(-1)?.atMs ?? 0;
  const losses = steps.map((step, index) => {
    const [before, after] = [steps[index - 1], steps[index + 1]];
    if (!before || !after) return Infinity;
    const isLandmark = step.findings.length > 0 || step.world !== after.world || step.events.some(isFailure);
    const worth = isLandmark ? 64 : step.changes.length > 0 ? 4 : 1;
    const loss = (worth * (after.atMs - before.atMs)) / (nowMs - step.atMs + RECENT_MS);
    return isTooLong ? loss / lengthOf(step) : loss;
  });
  return losses.indexOf(Math.min(...losses));
}

function fold(earlier: HistoryStep, later: HistoryStep): HistoryStep {
  const ofRun = {
    ...later,
    events: firstEvents([...earlier.events, ...later.events]),
    eventCount: earlier.eventCount + later.eventCount,
    findings: latest(earlier.findings, later.findings, ({ id }) => id).slice(-limits.findingsPerRun),
  };
  if (earlier.world !== later.world) return ofRun;
  const byRank = ({ rank }: { rank: number }): number => rank;
  return {
    ...ofRun,
    placed: latest(earlier.placed, later.placed, ({ host }) => host),
    changes: joinChanges(earlier.changes, later.changes),
    tables: latest(earlier.tables, later.tables, byRank),
    counters: latest(earlier.counters, later.counters, byRank),
    stacks: latest(earlier.stacks, later.stacks, byRank),
  };
}

function latest<Item>(earlier: Item[], later: Item[], keyOf: (item: Item) => unknown): Item[] {
  return [...new Map([...earlier, ...later].map((item) => [keyOf(item), item])).values()];
}
