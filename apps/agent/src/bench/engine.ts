import { totalmem } from 'node:os';
import {
  benchmarks,
  formatCount,
  optionWords,
  RankwatchError,
  type BenchSpec,
  type BenchOrder,
  type Route,
  type HostRanks,
} from '@rankwatch/core';
import type { Command } from './child.ts';
import { orderCpus, ownTopology } from './pinning.ts';

/** How this host runs its part of a benchmark. */
export interface Preparation {
  /** `rank` is null for a launcher that starts them all. */
  commands: (Command & { rank: number | null })[];
  /** What the ranks were made to use, where they cannot tell themselves. */
  routes: Route[];
  /** Set where a launcher, here or on another host, starts the ranks of several hosts. */
  launched?: {
    /** What each of this host's ranks is to run. */
    rank: Command;
    /** On the first host alone. It may write to the run's folder. */
    launcher: ((folder: string) => Command) | undefined;
  };
}

/** A host's ranks, and the run's other ranks on its processors. */
export type HostPlan = HostRanks & Pick<BenchOrder, 'ranksBefore' | 'ranksInAll'>;

/** Finds out all that could go wrong before anything starts, and throws the cause. */
export type Engine = (run: string, spec: BenchSpec, hostRanks: HostPlan) => Promise<Preparation>;

/** As in packages/native/bench/point_to_point.c. */
const VALIDATED_WINDOW_BYTES = 128 * 1024 * 1024;

/** The arguments that both engines take. */
export function commonWords(
  spec: BenchSpec,
  { rankCount, ranksBefore }: HostPlan,
  device: string | null,
): string[] {
  const best = orderCpus(ownTopology(), device);
  const turn = ranksBefore % best.length;
  const cpus = [...best.slice(turn), ...best.slice(0, turn)].slice(0, rankCount);
  return [
    spec.benchmark,
    ...optionWords({
      '--sizes': spec.sizes.join(','),
      '--iterations': spec.iterations,
      '--warmup': spec.warmup,
      '--window': spec.window,
      '--validate': spec.validate,
      '--compute-ms': spec.computeMs,
      '--sleep-ms': spec.sleepMs,
      '--max-latency-us': spec.maxLatencyUs,
      '--min-bandwidth-mbps': spec.minBandwidthMBps,
      '--cpus': spec.pin && cpus.length > 0 && cpus.join(','),
    }),
  ];
}

export function settingsOf({ environment }: BenchSpec): NodeJS.ProcessEnv {
  return Object.fromEntries(environment.map((setting) => setting.split(/=(.*)/s, 2)));
}

export function isOversubscribed({ ranksInAll }: HostPlan): boolean {
  return ranksInAll > ownTopology().allowed.length;
}

/** The kernel would otherwise make room by killing something, and not necessarily a rank. */
export function requireMemory(
  { benchmark, sizes, np, validate, window }: BenchSpec,
  { rankCount }: HostRanks,
): void {
  const largest = Math.max(...sizes);
  const windowBytes = Math.max(largest, Math.min(window * largest, VALIDATED_WINDOW_BYTES));
  const messages = benchmark === 'alltoall' ? 2 * np : benchmark === 'allreduce' ? 3 : 2;
  const needed = rankCount * messages * (validate && benchmarks[benchmark].hasWindow ? windowBytes : largest);
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  if (needed <= available * 0.8) return;
  const inMiB = (bytes: number): string => `${formatCount(bytes / 2 ** 20)} MiB`;
  throw new RankwatchError(
    'usage',
    `its buffers would take ${inMiB(needed)} of this host's ${inMiB(available)}; choose smaller sizes or fewer ranks`,
  );
}
