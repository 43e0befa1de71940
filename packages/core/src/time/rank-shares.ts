/** Each measured rank's share of useful time in a window, in one list, and the sums that go with it. */
import { greatestOfColumn, valueAt } from './columns.ts';
import { errorOf } from './efficiency.ts';
import { effectiveSamplesOf, finalizedOn, shareOf, type HostWindow, type TimeWindow } from './window.ts';
import type { Work } from './work.ts';

/** Each is a sum over measured ranks. */
export class ShareSums {
  count = 0;
  useful = 0;
  waiting = 0;
  waitingMs = 0;
  /** In MPI_Finalize while others went on. */
  earlyMs = 0;
  /** The time that the shares are of. */
  overMs = 0;
  /** The standard errors of the useful shares. */
  errors = 0;
  procMs = 0;
  cpuMs = 0;
  runQueueMs = 0;
  residentKiB = 0;
  /** The ranks whose memory is known. */
  residents = 0;

  add(other: ShareSums): void {
    this.count += other.count;
    this.useful += other.useful;
    this.waiting += other.waiting;
    this.waitingMs += other.waitingMs;
    this.earlyMs += other.earlyMs;
    this.overMs += other.overMs;
    this.errors += other.errors;
    this.procMs += other.procMs;
    this.cpuMs += other.cpuMs;
    this.runQueueMs += other.runQueueMs;
    this.residentKiB += other.residentKiB;
    this.residents += other.residents;
  }
}

export interface HostShares {
  host: HostWindow;
  /** Where its ranks begin in `useful`. */
  start: number;
  sums: ShareSums;
}

export interface RankShares {
  /** Those with a measured rank. */
  hosts: HostShares[];
  /** For all ranks of the window, host after host. NaN for one that is not measured. */
  useful: Float64Array;
  sums: ShareSums;
  /** How many ranks have each number of samples, but for 0. */
  ranksBySamples: Map<number, number>;
}

export function* sharesIn({ hosts, rankCount, elapsedMs }: TimeWindow): Work<RankShares> {
  const useful = new Float64Array(rankCount);
  const shares: RankShares = { hosts: [], useful, sums: new ShareSums(), ranksBySamples: new Map() };
  let start = 0;
  for (const host of hosts) {
    const sums = sumShares(host, elapsedMs, 0, host.size, useful.subarray(start));
    if (sums.count > 0) shares.hosts.push({ host, start, sums });
    shares.sums.add(sums);
    start += host.size;
    for (const { samples, count } of host.groupsBy('samples'))
      if (samples > 0) shares.ranksBySamples.set(samples, count + (shares.ranksBySamples.get(samples) ?? 0));
    yield;
  }
  return shares;
}

/** Of the host's ranks from `first` until `end`. Each one's useful share is written to `usefulByIndex`. */
export function sumShares(
  host: HostWindow,
  elapsedMs: number,
  first: number,
  end: number,
  usefulByIndex?: Float64Array,
): ShareSums {
  const samples = host.column('samples');
  const usefulSamples = host.column('usefulSamples');
  const local = host.column('local');
  const changed = host.column('changed');
  const running = host.column('runningMs');
  const finalize = host.column('finalizeMs');
  const proc = host.column('procMs');
  const cpu = host.column('cpuMs');
  const runQueue = host.column('runQueueMs');
  const resident = host.latest.gauges.residentKiB;
  const finalized = finalizedOn(host.latest);
  const sums = new ShareSums();
  for (let at = first; at < end; at++) {
    const count = valueAt(samples, at);
    if (count === 0 && valueAt(finalized, at) === 0) {
      if (usefulByIndex) usefulByIndex[at] = NaN;
      continue;
    }
    const runningMs = valueAt(running, at);
    const earlyMs = Math.min(valueAt(finalize, at), elapsedMs - runningMs);
    const overMs = runningMs + earlyMs;
    const sampled = shareOf(valueAt(usefulSamples, at), count);
    const useful = (sampled * runningMs) / (overMs || 1);
    // Where `local` is the host's mean this can be below 0, which keeps the sum over its ranks right.
    const waited = count > 0 ? 1 - sampled - shareOf(valueAt(local, at), count) : 0;
    const waitingMs = waited * runningMs + earlyMs;
    if (usefulByIndex) usefulByIndex[at] = useful;
    sums.count++;
    sums.useful += useful;
    sums.waiting += waitingMs / (overMs || 1);
    sums.waitingMs += waitingMs;
    sums.earlyMs += earlyMs;
    sums.overMs += overMs;
    if (count > 0) sums.errors += errorOf(useful, effectiveSamplesOf(count, sampled, valueAt(changed, at)));
    sums.procMs += valueAt(proc, at);
    sums.cpuMs += valueAt(cpu, at);
    sums.runQueueMs += valueAt(runQueue, at);
    sums.residentKiB += valueAt(resident, at);
    if (valueAt(resident, at) > 0) sums.residents++;
  }
  sums.waitingMs = Math.max(0, sums.waitingMs);
  return sums;
}

export const hasThreads = ({ latest }: HostWindow): boolean => greatestOfColumn(latest.gauges.mpiThreads) > 1;
