/** Whether a step moves, at a cost that follows its hosts for as long as its ranks stand still. */
import { fromHostTime } from '../model/host-time.ts';
import { untilRanksChange } from './rank-memo.ts';
import type { HostState, StepState } from './run-state.ts';
import { RUNNING_AT_MOST_MS, RUNNING_WITHIN_MS } from './step-state.ts';

/** On each host's own clock: when a rank in sight last entered or left a call. */
const lastCallsOf = untilRanksChange(({ ranks, run }) => {
  const lastMs = new Float64Array(run.hosts.length).fill(-Infinity);
  for (const rank of ranks.reported) {
    const [state, host] = [ranks.state(rank), ranks.hostIndex(rank)];
    if (state !== 'unknown' && state !== 'unwatched')
      lastMs[host] = Math.max(lastMs[host] ?? -Infinity, fromHostTime(ranks.sinceMs(rank)));
  }
  return lastMs;
});

/** The least `quietMs` of the ranks in sight. It is infinite where there are none. */
export function leastQuietMs(step: StepState): number {
  const lastMs = lastCallsOf(step);
  const quietOn = ({ index, silent, clockMs }: HostState): number =>
    silent ? Infinity : Math.max(0, fromHostTime(clockMs) - (lastMs[index] ?? -Infinity));
  return step.run.hosts.reduce((least, host) => Math.min(least, quietOn(host)), Infinity);
}

/** By host: no rank that is `running`, or will be reported so, has a time before this. */
const runningSince = new WeakMap<StepState['ranks'], number[]>();

/** Whether a host is silent, or overdue with news of a rank that it called `running`. It reads a host's ranks only when one could be. */
export function mayLackNews({ ranks, run }: StepState): boolean {
  const bounds = runningSince.get(ranks) ?? [];
  runningSince.set(ranks, bounds);
  return run.hosts.some(({ index, silent, clockMs }) => {
    const nowMs = fromHostTime(clockMs);
    const isOverdue = (): boolean => nowMs - (bounds[index] ?? -Infinity) >= RUNNING_AT_MOST_MS;
    if (silent || ranks.count('running') === 0 || !isOverdue()) return silent;
    let oldestMs = nowMs - RUNNING_WITHIN_MS;
    for (const rank of ranks.byHost.get(index)?.ranks ?? [])
      if (ranks.state(rank) === 'running') oldestMs = Math.min(oldestMs, fromHostTime(ranks.sinceMs(rank)));
    bounds[index] = oldestMs;
    return isOverdue();
  });
}
