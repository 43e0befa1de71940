/** What somebody asks of a benchmark, and the checks that need no host. */
import * as z from 'zod';
import { isHostName } from '../formats/hostlist.ts';
import { parseSizes } from '../formats/sizes.ts';
import { formatBytes, formatCount } from '../formats/units.ts';
import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import { nameSchema, textSchema } from '../model/scalars.ts';
import { benchmarkNames, benchmarks, drillNames, isTimeDrill } from './benchmarks.ts';
import { parseInstallation } from './installation.ts';

/** One name carries every pair of ranks. Of two, the first is for ranks that share a host. `auto` leaves it to MPI. */
export const transportChoices = ['shm+tcp', 'shm+ofi', 'shm', 'tcp', 'ofi', 'auto'] as const;
export type TransportChoice = (typeof transportChoices)[number];
export const engines = ['core', 'mpi'] as const;

/** The bounds of the thresholds, as in transport/core.h. */
const MIN_EAGER_LIMIT = 16;
const MAX_EAGER_LIMIT = 16 * 1024;
const MAX_RENDEZVOUS_ABOVE = 16 * 1024 * 1024;

const MAX_WORK_MS = 10_000;
const WITH_WORK: readonly string[] = ['bcast', 'allreduce', 'alltoall'];

function bounded(what: string, lowest: number, highest: number, format = formatCount): z.ZodInt {
  const error = `${what} must be a whole number from ${format(lowest)} to ${format(highest)}`;
  return z.int({ error }).min(lowest, { error }).max(highest, { error });
}

/** It becomes an argument and a setting of another program, so it must not look like an option or a list. */
const wordOf = (what: string): z.ZodString =>
  z.string().regex(/^\w[\w.:;@+-]{0,46}$/, `${what} must be a name of up to 47 letters, digits and _.:;@+-`);

/** Any operator may give these to any agent, so none may name a file, a program or a library to load. */
export function isSafeSetting(setting: string): boolean {
  const isOfTransport =
    /^(UCX|FI|PSM[23]|MPIR_CVAR|OMPI_MCA_(btl|pml|mtl|osc|coll|mpi))(_\w{1,100})?=[\w.,:;^+-]{0,200}$/.test(
      setting,
    );
  return (
    isOfTransport &&
    !/^\w*(PATH|DIR|FILE|PREFIX|MODULE|COMMAND|OUTPUT|DEST|LIB|HANDLE_ERRORS|DEBUGGER)\w*=/i.test(setting)
  );
}

export const hostsSchema = z
  .array(
    nameSchema.refine(isHostName, 'a host name has letters, digits and _.-, and does not start with - or .'),
  )
  .max(limits.hostsPerRun)
  .default([]);

/** Null leaves a choice to the benchmark or the transport. Stored with every run, so a new field needs a default. */
export const benchSpecSchema = z.strictObject({
  benchmark: z.enum(benchmarkNames),
  np: bounded('the number of ranks', 2, limits.benchRanks),
  /** Empty for the hub's own host. Ranks go to them in blocks, in this order. */
  hosts: hostsSchema,
  engine: z.enum(engines).default('core'),
  /** The installation that the mpi engine uses, in place of the one on the PATH. */
  mpi: textSchema.nullable().default(null),
  transport: z.enum(transportChoices),
  provider: wordOf('the provider').nullable().default(null),
  device: wordOf('the device').nullable().default(null),
  sizes: z
    .array(bounded('a size', 0, limits.benchMessageBytes, formatBytes))
    .min(1, 'there must be a size')
    .max(limits.benchSizes, `there can be at most ${limits.benchSizes} sizes`),
  iterations: bounded('the iterations', 1, 10_000_000).nullable().default(null),
  warmup: bounded('the warm-up', 0, 10_000_000).nullable().default(null),
  window: bounded('the window', 1, 1024).default(64),
  validate: z.boolean().default(false),
  /** What each rank does between the iterations of a collective. */
  computeMs: bounded('the computing in ms', 1, MAX_WORK_MS).nullable().default(null),
  sleepMs: bounded('the sleep in ms', 1, MAX_WORK_MS).nullable().default(null),
  pin: z.boolean().default(true),
  eagerLimit: bounded('the eager limit', MIN_EAGER_LIMIT, MAX_EAGER_LIMIT, formatBytes)
    .nullable()
    .default(null),
  rendezvousAbove: bounded('the rendezvous threshold', MIN_EAGER_LIMIT, MAX_RENDEZVOUS_ABOVE, formatBytes)
    .nullable()
    .default(null),
  preconnect: z.boolean().default(false),
  threadSafe: z.boolean().default(false),
  singleCopy: z.boolean().default(true),
  /** How long a rank of the core waits for any one thing. */
  timeoutMs: bounded('the timeout in ms', 1, 86_400_000).nullable().default(null),
  stallAfterMs: bounded('the stall limit in ms', 100, 86_400_000).default(30_000),
  /** It may run on hosts that run another benchmark. */
  shareHosts: z.boolean().default(false),
  /** What `pairs` asks of every pair. */
  maxLatencyUs: z.number().positive().nullable().default(null),
  minBandwidthMBps: z.number().positive().nullable().default(null),
  /** The fault that some of its ranks are given. */
  drill: z.enum(drillNames).nullable().default(null),
  /** The largest message that the size-boundary drill delivers. */
  drillAbove: bounded("the drill's threshold", 1, MAX_EAGER_LIMIT - 1, formatBytes)
    .nullable()
    .default(null),
  /** As `NAME=value`, for the ranks. */
  environment: z
    .array(textSchema.regex(/^[A-Za-z_]\w*=[^\0]*$/, 'a setting must read NAME=value'))
    .max(64)
    .default([]),
});
export type BenchSpec = z.infer<typeof benchSpecSchema>;

/** A spec is also a request, for the same run again. */
export const benchRequestSchema = benchSpecSchema.partial({ np: true, transport: true, sizes: true });
export type BenchRequest = z.input<typeof benchRequestSchema>;

/** Fills in the defaults. Throws a usage error, with the cause, for what no host could run. */
export function completeSpec(input: unknown): BenchSpec {
  const { data: request, error } = benchRequestSchema.safeParse(input);
  if (!request) throw new RankwatchError('usage', error.issues[0]?.message ?? error.message);
  const { defaultSizes, ranks } = benchmarks[request.benchmark];
  const sizes = defaultSizes === null ? [0] : (request.sizes ?? parseSizes(defaultSizes));
  const spec = {
    ...request,
    np: request.np ?? (ranks === 'two' ? 2 : Math.max(2, request.hosts.length)),
    transport: request.transport ?? usualTransport(request, request.hosts.length),
    sizes:
      request.benchmark === 'pairs' ? [Math.max(...sizes)] : [...new Set(sizes)].toSorted((a, b) => a - b),
  };
  if (spec.mpi !== null) parseInstallation(spec.mpi);
  const problem =
    rankProblem(spec) ??
    limitProblem(spec) ??
    workProblem(spec) ??
    transportProblem(spec) ??
    engineProblem(spec);
  if (problem !== undefined) throw new RankwatchError('usage', problem);
  return spec;
}

/** Between hosts, MPI takes whatever fabric it is set up for, as it does for an application. */
export function usualTransport(
  { engine, provider, device }: Pick<BenchSpec, 'engine' | 'provider' | 'device'>,
  hostCount: number,
): TransportChoice {
  if (provider !== null) return 'ofi';
  return engine === 'mpi' && hostCount > 1 && device === null ? 'auto' : 'shm+tcp';
}

/** Whether it chooses what code an agent runs, as a command does. */
export function needsCommands({ mpi, environment }: BenchSpec): boolean {
  return mpi !== null || !environment.every(isSafeSetting);
}

export const mayHaveWork = (benchmark: BenchSpec['benchmark']): boolean => WITH_WORK.includes(benchmark);

export const hasWork = ({ computeMs, sleepMs }: BenchSpec): boolean => computeMs !== null || sleepMs !== null;

/** Whether it is sampled and gets advisories, as an application is. Any other benchmark is not disturbed for them. */
export const isTimed = (spec: BenchSpec): boolean => hasWork(spec) || isTimeDrill(spec.drill);

/** The transports that ranks will open. A run on one host opens none for other hosts. */
export function transportsOf({ transport, hosts }: BenchSpec): { inside: string; between: string | null } {
  const [inside = transport, between = inside] = transport.split('+');
  return { inside, between: hosts.length > 1 ? between : null };
}

function rankProblem({ benchmark, np, hosts }: BenchSpec): string | undefined {
  const { ranks } = benchmarks[benchmark];
  if (ranks === 'two' && np !== 2) return `${benchmark} runs on exactly 2 ranks, not ${np}`;
  if (ranks === 'even' && np % 2 !== 0)
    return `${benchmark} pairs its ranks, so it needs an even number, not ${np}`;
  if (benchmark === 'pairs' && np > limits.pairsRanks)
    return `pairs runs on at most ${limits.pairsRanks} ranks`;
  if (new Set(hosts).size < hosts.length)
    return 'a host is named twice; the number of ranks says how many each gets';
  if (hosts.length > np) return `${np} ranks cannot run on ${hosts.length} hosts`;
  if (np > limits.benchRanksPerHost * Math.max(1, hosts.length)) {
    return `a host runs at most ${formatCount(limits.benchRanksPerHost)} ranks`;
  }
  return undefined;
}

function limitProblem({
  benchmark,
  maxLatencyUs,
  minBandwidthMBps,
  drill,
  drillAbove,
}: BenchSpec): string | undefined {
  if (drillAbove !== null && drill !== 'size-boundary') return 'only the size-boundary drill has a threshold';
  const hasLimit = maxLatencyUs !== null || minBandwidthMBps !== null;
  return hasLimit && benchmark !== 'pairs' ? 'limits for latency and bandwidth are for pairs' : undefined;
}

function workProblem(spec: BenchSpec): string | undefined {
  if (hasWork(spec) && !mayHaveWork(spec.benchmark))
    return `computing or sleeping between iterations is for ${WITH_WORK.join(', ')}`;
  const slowsWork = spec.drill === 'rank-slow' || spec.drill === 'job-slowed';
  return slowsWork && !hasWork(spec)
    ? `the ${spec.drill} drill slows the work between iterations, so it needs some computing or sleep`
    : undefined;
}

function transportProblem(spec: BenchSpec): string | undefined {
  const { inside, between } = transportsOf(spec);
  const network = between ?? inside;
  if (network === 'auto' && (spec.provider ?? spec.device) !== null)
    return 'with the transport auto, MPI chooses its own device and provider; choose the transport tcp or ofi';
  if (between === 'shm') return 'shm cannot reach another host; choose shm+tcp or shm+ofi';
  if (spec.provider !== null && network !== 'ofi') {
    return `a provider is for ofi, but these ranks would talk over ${network}; choose the transport ofi`;
  }
  if (spec.device !== null && network === 'shm') {
    return 'ranks on one host would talk over shm, which has no device; choose the transport tcp or ofi';
  }
  if ((spec.rendezvousAbove ?? Infinity) < (spec.eagerLimit ?? 0)) {
    return 'the rendezvous threshold cannot be below the eager limit';
  }
  return undefined;
}

function coreProblem({ mpi, transport, environment }: BenchSpec): string | undefined {
  if (mpi !== null) return 'an installation is for the mpi engine';
  if (transport === 'auto') return 'the transport auto is for the mpi engine';
  const unsafe = environment.find((setting) => !isSafeSetting(setting))?.split('=', 1)[0];
  return unsafe && `the core takes only settings of transports, with no path in them, and not ${unsafe}`;
}

function engineProblem(spec: BenchSpec): string | undefined {
  if (spec.engine === 'core') return coreProblem(spec);
  const [coreOnly] = [
    spec.eagerLimit !== null && 'the eager limit',
    spec.rendezvousAbove !== null && 'the rendezvous threshold',
    spec.preconnect && 'connecting up front',
    spec.threadSafe && 'thread-safe mode',
    !spec.singleCopy && 'turning off single copy',
    spec.timeoutMs !== null && 'the timeout',
    spec.drill !== null && 'a drill',
  ].filter((name) => name !== false);
  return coreOnly && `${coreOnly} is a setting of the core, and the mpi engine has no use for it`;
}

/** The ranks that one host runs. */
export interface HostRanks {
  host: string;
  firstRank: number;
  rankCount: number;
}

/** In blocks that differ by at most one rank. */
export function placeRanks(np: number, hosts: readonly string[]): HostRanks[] {
  const startOf = (index: number): number => Math.ceil((index * np) / hosts.length);
  return hosts.map((host, index) => ({
    host,
    firstRank: startOf(index),
    rankCount: startOf(index + 1) - startOf(index),
  }));
}

/** `pairs` is there to find what does not answer, so it does not wait long. */
const PAIRS_TIMEOUT_MS = 10_000;

/**
 * How long `pairs` waits for a rank before it goes on without it. Null for a benchmark that the first failure ends, as it
 * does any on MPI.
 */
export function pairsTimeoutOf({ benchmark, engine, timeoutMs }: BenchSpec): number | null {
  return benchmark === 'pairs' && engine === 'core' ? (timeoutMs ?? PAIRS_TIMEOUT_MS) : null;
}
