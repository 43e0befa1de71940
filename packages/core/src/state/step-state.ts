/** What a step's state says of its ranks. */
import { rankAdvisories, type Advisory } from '../model/advisory.ts';
import { isOpen } from '../model/finding.ts';
import { fromHostTime } from '../model/host-time.ts';
import type { Stack } from '../model/outside.ts';
import type { RankRuns } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { isActive, type RankState } from '../model/summary.ts';
import type { HostRanks } from './rank-columns.ts';
import type { HostState, RunState, StepState } from './run-state.ts';

export * from './latest-tables.ts';
export type { HostState, ObservedDetail, StepState } from './run-state.ts';

/** A rank that entered or left a call this recently is shown as running, wherever the sample caught it. */
export const RUNNING_WITHIN_MS = 1000;
/** An agent that says only that a rank runs tells more at its next look. Past this, that look is missing. */
export const RUNNING_AT_MOST_MS = 3000;

export function hostOf({ run, ranks }: StepState, rank: number): HostState | undefined {
  return run.hosts[ranks.hostIndex(rank)];
}

/** The names of the hosts that have these ranks, in the order of those. */
export function hostsOfRuns({ run, ranks }: StepState, runs: RankRuns): string[] {
  const indexes = new Set<number>();
  for (const [first, count, stride] of runs)
    for (let [at, last] = [0, -1]; at < count; at++) {
      const index = ranks.hostIndex(first + at * stride);
      if (index !== last) indexes.add((last = index));
    }
  return [...indexes].flatMap((index) => run.hosts[index]?.name ?? []);
}

/** The rank's state as far as it can be vouched for: the ranks of a silent host are unknown. */
export function stateOf(step: StepState, rank: number): RankState {
  return step.outcome === null && hostOf(step, rank)?.silent ? 'unknown' : step.ranks.state(rank);
}

/** Of a run that is lost it is the last known state, and never `running`. */
export function shownStateOf(step: StepState, rank: number): RankState {
  const { isLost, endedBy } = step.run;
  const state = isLost ? step.ranks.state(rank) : stateOf(step, rank);
  if (!isActive(state)) return state;
  const isLive = !isLost && step.outcome === null;
  if (state === 'running') return isLive && quietMs(step, rank) < RUNNING_AT_MOST_MS ? state : 'unknown';
  return isLive && endedBy === null && quietMs(step, rank) < RUNNING_WITHIN_MS ? 'running' : state;
}

/** Whether `shownStateOf` is sure to give `running` for all of a host's ranks. */
export function areShownRunning(
  { run, ranks, outcome }: StepState,
  host: HostState,
  own: HostRanks,
): boolean {
  if (run.isLost || run.endedBy !== null || outcome !== null || host.silent) return false;
  const { areActive, earliestSinceMs } = ranks.totalsOf(own);
  return areActive && fromHostTime(host.clockMs) - earliestSinceMs < RUNNING_WITHIN_MS;
}

/** How long the rank has gone without entering or leaving a call, by its own host's clock. */
export function quietMs(step: StepState, rank: number): number {
  const host = hostOf(step, rank);
  return host ? Math.max(0, fromHostTime(host.clockMs) - fromHostTime(step.ranks.sinceMs(rank))) : 0;
}

/** How long the run has been reported on, by the host that joined it first. */
export function ageOf({ hosts }: RunState): number {
  return hosts.reduce((longest, { clockMs }) => Math.max(longest, fromHostTime(clockMs)), 0);
}

/** The rank's stack, if it has entered or left no call since. */
export function currentStack(step: StepState, rank: number): Stack | undefined {
  const stack = step.stacks.get(rank);
  return (step.pastStackOps?.get(rank) ?? stack?.ops) === step.ranks.ops(rank) ? stack : undefined;
}

/** All that are kept of a rank, the latest last. */
export function stacksOf({ stacks, earlierStacks }: StepState, rank: number): Stack[] {
  const latest = stacks.get(rank);
  return latest ? [...earlierStacks.of(rank), latest] : [];
}

export function countWatchedRanks({ ranks, watchedRanks }: StepState): number {
  return ranks.size === 0 ? watchedRanks : ranks.size - ranks.count('unknown', 'unwatched');
}

/** The culprits of the open findings, each once. */
export function culpritsOf({ findings }: Pick<StepState, 'findings'>): RankSet {
  return new RankSet(findings.filter(isOpen).flatMap(({ culprits }) => culprits));
}

/** The one to tell first leads. */
export function openAdvisories({ id, run }: StepState): Advisory[] {
  return rankAdvisories(run.advisories.filter((each) => each.step === id && isOpen(each)));
}

/** It has failed, has an open finding, or has ranks that nobody watched. */
export function isInTrouble(step: StepState): boolean {
  return step.outcome === 'failed' || step.findings.some(isOpen) || countWatchedRanks(step) < step.size;
}

/** Steps that run at once share the job's cores by their ranks. Where those are not known, a rank is a core. */
export function coresOfStep(step: StepState, running: StepState[], jobCores: number | undefined): number {
  return jobCores ? (jobCores * step.size) / running.reduce((sum, { size }) => sum + size, 0) : step.size;
}
