/** Finds busy ranks and threads that wait for the processors they are bound to, while their job has others to spare. */
import { groupBy } from '../collections/memo.ts';
import { countCpus, parseCpuSet, unionOf, type CpuSet } from '../formats/cpu-set.ts';
import { sumOf } from '../state/held-bytes.ts';
import { openAdvisories, type StepState } from '../state/step-state.ts';
import { greatestOfColumn, leastOfColumn } from './columns.ts';
import type { StepTime } from './step-time.ts';
import {
  processorShare,
  sumOver,
  type GroupTime,
  type HostWindow,
  type RankTime,
  type TimeWindow,
} from './window.ts';

/** It opens on the first. One that is open stays for as long as it holds in either. */
const WINDOWS_MS = [10_000, 30_000] as const;
const SHORTEST_MS = 7500;
const LEAST = {
  /** In processors: what the threads are ready to use, beyond those that they have. */
  excess: 0.4,
  /** Of the time that they are ready to run, the part that they wait: for each other, and for other processes. */
  waiting: 0.1,
  waitingForOthers: 0.3,
};
/** Of those bars, for ranks that have been named. */
const TO_STAY = 0.6;
/** Of the time that they wait. With more, it is a quota that they wait for. */
const MOST_THROTTLED = 0.5;
/** Different bindings on one host. Each is compared with every other. */
const MAX_BINDINGS = 1024;

export interface SharedCpus {
  host: HostWindow;
  cpus: CpuSet;
  /** The busy ones that can run nowhere else. */
  ranks: RankTime[];
  threads: number;
  /** They would fit, but for other processes. */
  isWithOthers: boolean;
  /** Those that the job may use, and no busy rank of the step is bound to. */
  spare: CpuSet;
  /** Of those. */
  idle: CpuSet;
}

/** Of the time that their threads are ready to run. */
export function queuedShare(ranks: readonly GroupTime[]): number {
  const queuedMs = sumOver(ranks, ({ runQueueMs }) => runQueueMs);
  return queuedMs / (queuedMs + sumOver(ranks, ({ cpuMs }) => cpuMs) || 1);
}

/** `shortestMs`: for how long /proc must have shown their ranks. */
export function findSharedCpus(
  time: StepTime,
  shortestMs = SHORTEST_MS,
): { window: TimeWindow; shared: SharedCpus[] } | undefined {
  const { step } = time;
  const told = new Set(
    openAdvisories(step).flatMap(({ kind, culprits }) => (kind === 'cpu-shared' ? culprits : [])),
  );
  const isAlone = !hasOtherSteps(step);
  for (const ms of told.size > 0 ? WINDOWS_MS : WINDOWS_MS.slice(0, 1)) {
    const window = time.last(ms);
    const shared = window.hosts
      .flatMap((host) => findOn(host, told, isAlone))
      .filter(({ ranks }) => ranks.every(({ procMs }) => procMs >= shortestMs));
    if (shared.length > 0) return { window, shared };
  }
  return undefined;
}

/** With those that may soon be named, so that they are not first told as slow. */
export function ranksSharingCpus(time: StepTime): Set<number> {
  const shared = findSharedCpus(time, 0)?.shared ?? [];
  return new Set(shared.flatMap(({ ranks }) => ranks.map(({ rank }) => rank)));
}

export function hasOtherSteps(step: StepState): boolean {
  return [...step.run.steps.values()].some((each) => each !== step && each.outcome === null);
}

/** Spares most hosts a look at each rank. */
function mayQueue(host: HostWindow): boolean {
  const queuedMs = greatestOfColumn(host.column('runQueueMs'));
  return queuedMs / (queuedMs + leastOfColumn(host.column('cpuMs')) || 1) >= TO_STAY * LEAST.waiting;
}

function findOn(host: HostWindow, told: ReadonlySet<number>, isAlone: boolean): SharedCpus[] {
  const { processors } = host.latest;
  const isBusy = (group: GroupTime): boolean =>
    group.procMs > 0 && !group.hasFinalized && group.busyThreads > 0;
  const isQueued = (group: GroupTime): boolean => queuedShare([group]) >= TO_STAY * LEAST.waiting;
  if (!processors || !mayQueue(host)) return [];
  const busy = host.ranks.filter(isBusy);
  if (!busy.some(isQueued)) return [];
  const byList = groupBy(busy, ({ cpus }) => cpus);
  if (byList.size > MAX_BINDINGS) return [];
  const bindings = [...byList]
    .map(([list, ranks]) => ({ cpus: parseCpuSet(list), ranks }))
    .map((binding) => ({ ...binding, count: countCpus(binding.cpus) }))
    .toSorted((a, b) => a.count - b.count);
  if (bindings.some(({ count }) => count === 0)) return [];

  // A processor that a rank may run on, but leaves idle, is to spare as well.
  const allowed = parseCpuSet(processors.allowed);
  const idle = allowed & parseCpuSet(processors.idle);
  // The run's other steps may be what keeps the rest busy.
  const unused = isAlone ? allowed & ~unionOf(bindings.map(({ cpus }) => cpus)) : 0n;
  if ((idle | unused) === 0n) return [];

  const found: SharedCpus[] = [];
  const named = new Set<RankTime>();
  // Narrowest first, so that ranks which crowd one processor are not told as crowding a wider binding around it.
  for (const { cpus, count } of bindings) {
    const spare = (idle | unused) & ~cpus;
    const ranks = bindings
      .flatMap((each) => ((each.cpus | cpus) === cpus ? each.ranks : []))
      .filter((rank) => !named.has(rank));
    if (spare === 0n || ranks.length === 0) continue;
    const throttled = sumOf(ranks, ({ throttledMs }) => throttledMs);
    if (throttled > MOST_THROTTLED * sumOf(ranks, ({ runQueueMs }) => runQueueMs)) continue;
    const isTold = ranks.some(({ rank }) => told.has(rank));
    const part = isTold ? TO_STAY : 1;
    const threads = sumOf(ranks, ({ busyThreads }) => busyThreads);
    const ready =
      ranks.length * ((processorShare(ranks, 'cpuMs') ?? 0) + (processorShare(ranks, 'runQueueMs') ?? 0));
    const waiting = queuedShare(ranks);
    const isCrowded =
      threads > count && ready - count >= part * LEAST.excess && waiting >= part * LEAST.waiting;
    const isWithOthers =
      !isCrowded &&
      (idle & cpus) === 0n &&
      (idle !== 0n || isTold) &&
      waiting >= part * LEAST.waitingForOthers &&
      ready * waiting >= part * LEAST.excess &&
      (processors.otherLoad ?? 0) >= part * LEAST.waitingForOthers;
    if (!isCrowded && !isWithOthers) continue;
    for (const rank of ranks) named.add(rank);
    found.push({ host, cpus, ranks, threads, isWithOthers, spare, idle: idle & ~cpus });
  }
  // Where other processes delay only some ranks, those are slow ranks, and the binding is not at fault.
  const withOthers = sumOf(found, ({ ranks, isWithOthers }) => (isWithOthers ? ranks.length : 0));
  return 2 * withOthers > busy.length ? found : found.filter(({ isWithOthers }) => !isWithOthers);
}
