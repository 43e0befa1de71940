/** Whether a step moves, at a cost that follows its hosts for as long as its ranks stand still. */
import { fromHostTime } from '../model/host-time.ts';
import { untilRanksChange } from './rank-memo.ts';
import type { HostState, StepState } from './run-state.ts';
import { RUNNING_AT_MOST_MS } from './step-state.ts';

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

/** Whether a host is silent, or may be overdue with news of a rank that it called `running`. */
export function mayLackNews({ ranks, run }: StepState): boolean {
  return run.hosts.some(({ index, silent, clockMs }) => {
    const own = ranks.byHost.get(index);
    if (!own || silent || ranks.count('running') === 0) return own !== undefined && silent;
    return fromHostTime(clockMs) - ranks.totalsOf(own).earliestSinceMs >= RUNNING_AT_MOST_MS;
  });
}

/**
 * For what shows ranks' states and no times. Once a step stands still, this stays the same while only its hosts' clocks move.
 */
export function timelessVersionOf(step: StepState): unknown {
  const { run, ranks, findings, outcome } = step;
  if (leastQuietMs(step) < RUNNING_AT_MOST_MS) return run.seq;
  const silent = run.hosts.filter((host) => host.silent).map(({ index }) => index);
  const seqs = [ranks, ...findings].map((part) => run.seqOf.objects.get(part));
  return JSON.stringify([seqs, silent, run.hosts.length, run.isLost, run.endedBy, outcome]);
}
