/** What some ranks' useful time went into, as far as the kernel's counters tell. They do not say what was inside MPI. */
import { queuedShare } from './shared-cpus.ts';
import { meanOver, processorShare, rankCountOf, type GroupTime } from './window.ts';

/** Each is a mean over the ranks, and a share of all time unless it says otherwise. */
export interface ProcessorUse {
  useful: number;
  threads: number;
  /** These two are in processors. */
  cpu: number;
  runQueue: number;
  /** The same, of the time that they are ready to run. */
  queued: number;
  throttled: number;
  stolen: number;
  /** No thread runs or is ready to, and neither a quota nor a hypervisor is the reason. */
  asleep: number;
  io: number;
  faultsPerSecond: number;
}

/** Nothing unless /proc has shown most of their time. */
export function processorUse(all: readonly GroupTime[]): ProcessorUse | undefined {
  const ranks = all
    .flatMap((group) =>
      group.count > 1
        ? group.host.groupsBy('procMs', 'runningMs', group.host.latest.gauges.busyThreads)
        : group,
    )
    .filter(({ procMs, runningMs }) => procMs > 0 && procMs >= runningMs / 3);
  if (2 * rankCountOf(ranks) <= rankCountOf(all)) return undefined;
  const share = (counter: Parameters<typeof processorShare>[1]): number =>
    processorShare(ranks, counter) ?? 0;
  const [cpu, runQueue] = [share('cpuMs'), share('runQueueMs')];
  const [throttled, stolen] = [share('throttledMs'), share('stolenMs')];
  return {
    useful: meanOver(ranks, ({ useful }) => useful),
    threads: meanOver(ranks, ({ busyThreads }) => busyThreads || 1),
    cpu,
    runQueue,
    queued: queuedShare(ranks),
    throttled,
    stolen,
    asleep: Math.max(0, 1 - cpu - runQueue - throttled - stolen),
    io: share('ioMs'),
    faultsPerSecond: 1000 * share('majorFaults'),
  };
}
