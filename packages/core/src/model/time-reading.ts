/** What an agent reads now and then of where each of its ranks' time goes. It is folded before it is sent. */
import * as z from 'zod';
import type { PortTime, SocketTime } from './link-time.ts';
import { packRanks, type RankRuns } from './rank-runs.ts';
import { countSchema, nameSchema, textSchema } from './scalars.ts';

const counted = countSchema.max(Number.MAX_SAFE_INTEGER);

/** They count from when the agent first saw the rank. */
export const timeCounters = [
  /** Samples between MPI_Init and MPI_Finalize that found it outside MPI, where its last call was not an empty poll. */
  'outside',
  /** Outside MPI, after a test or probe that found nothing. */
  'afterPoll',
  /** In a call that returns without another rank's help. */
  'local',
  'polling',
  'blocked',
  /** Those of the samples that a look some microseconds later found changed, by which the sampler corrects for its own delay. */
  'changed',
  /** The time that the samples cover. */
  'runningMs',
  'startUpMs',
  'finalizeMs',
  /** That have returned. Empty polls are none. */
  'calls',
  /** The time that the counters after this one cover. It stays 0 where /proc does not show the rank. */
  'procMs',
  /** Over all of its threads. */
  'cpuMs',
  /** Ready to run, with no processor. Over its threads that do its work. */
  'runQueueMs',
  /** Held back by a cgroup's CPU quota. Some kernels count this in `runQueueMs` too. */
  'throttledMs',
  /** Taken by a hypervisor: the mean over the processors that it may run on. */
  'stolenMs',
  /** In uninterruptible sleep. It is a coarse estimate, from one look at the main thread for each reading. */
  'ioMs',
  'majorFaults',
] as const;
export type TimeCounter = (typeof timeCounters)[number];

/** Each has a value for every rank, as it is now. */
interface Gauges {
  /** The most threads that have been in MPI at once. */
  mpiThreads: number[];
  /** Those that have lately run, or been ready to, for much of the time. */
  busyThreads: number[];
  /** The processors that those threads may run on, as `0-3,8`. Empty where that is not known. */
  cpus: string[];
  /** 0 where that is not known. */
  residentKiB: number[];
}

/** The host, over about the last 10 s. What it does not show is null. */
export const processorsSchema = z.object({
  /** Those that the job could be bound to, as `0-3,8`. Empty where that is not known. */
  allowed: textSchema,
  /** Those of them that were mostly idle. */
  idle: textSchema,
  /** What other processes took of the processors that the step's ranks may run on. 1 is one processor all the time. */
  otherLoad: countSchema.nullable(),
  /** Of processors that ran a rank. */
  clockMHz: countSchema.nullable(),
  thermalThrottles: countSchema.nullable(),
  swapInsPerSecond: countSchema.nullable(),
});
export type HostProcessors = z.infer<typeof processorsSchema>;

/** An MPI call at one site. Both times are summed over ranks. */
export const placeTimeSchema = z.object({
  call: nameSchema,
  site: nameSchema.nullable(),
  /** Blocked or polling in it. */
  waitingMs: counted,
  /** Outside MPI, from its return to the next call. */
  afterMs: counted,
});
export type PlaceTime = z.infer<typeof placeTimeSchema>;

export interface TimeReading {
  /** Since the reading before. All but the counters and the gauges are of that time alone. */
  spanMs: number;
  ranks: RankRuns;
  /** Each has a number for every rank. */
  counters: Record<TimeCounter, number[]>;
  gauges: Gauges;
  processors?: HostProcessors;
  /** Those with the most time. */
  places: PlaceTime[];
  /** Only in a reading for which the agent has read them, and each with a span of its own. */
  sockets?: SocketTime;
  ports?: PortTime[];
}

/** Of ranks of which nothing is known. */
export function blankReading(ranks: readonly number[]): TimeReading {
  const zeroes = (): number[] => ranks.map(() => 0);
  return {
    spanMs: 0,
    ranks: packRanks(ranks),
    // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- It has every counter.
    counters: Object.fromEntries(timeCounters.map((name) => [name, zeroes()])) as TimeReading['counters'],
    gauges: { mpiThreads: zeroes(), busyThreads: zeroes(), cpus: ranks.map(() => ''), residentKiB: zeroes() },
    places: [],
  };
}
