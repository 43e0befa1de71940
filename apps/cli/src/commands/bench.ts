import type { HubAddress } from '@rankwatch/agent';
import {
  benchRequestSchema,
  completeLaunch,
  completeSpec,
  isLive,
  isOpen,
  RankwatchError,
  requestOnMpi,
  requireDrillCanStrike,
  type BenchRequest,
} from '@rankwatch/core';
import { showBenchmark, type BenchSession } from '../bench/show-progress.ts';
import { showComparison } from '../bench/compare-engines.ts';
import { hostsInAllocation } from '../bench/default-hosts.ts';
import { compareHere, launchHere, type OwnSessionOptions } from '../bench/own-session.ts';
import { connectTo } from '../hubs/client.ts';
import { locateHub } from '../hubs/discovery.ts';
import { launchOnHub, type LaunchedRun } from '../launch/hub-launch.ts';
import { slurmOptionsOf, type SlurmFlags } from '../hubs/slurm-flags.ts';
import { findAllocation, isOwnHost } from '../nodes/allocation.ts';
import { isInAllocation } from '../nodes/remote-agents.ts';
import { requireWritable } from '../output/files.ts';
import { mirrorToHub } from '../own-run/hub-sink.ts';

/** A hub takes the stacks of a finding's ranks meanwhile. */
const STACKS_MS = 3000;

type Renamed = 'benchmark' | 'engine' | 'timeoutMs' | 'stallAfterMs' | 'maxLatencyUs' | 'minBandwidthMBps';

export interface BenchOptions extends Omit<BenchRequest, Renamed>, SlurmFlags {
  engine?: BenchRequest['engine'] | 'both';
  timeout?: number;
  stallAfter?: number;
  compute?: number;
  sleep?: number;
  maxLatency?: number;
  minBandwidth?: number;
  env?: string[];
  hostfile?: string[];
  rsh?: string[];
  json?: boolean;
  save?: string;
  hub?: string;
}

/** Resolves to the exit status. */
export async function bench(benchmark: string, options: BenchOptions): Promise<number> {
  const { save, rsh, json = false } = options;
  const comparesEngines = options.engine === 'both';
  const request = comparesEngines
    ? requestOnMpi(requestOf(benchmark, options))
    : requestOf(benchmark, options);
  const job = options.slurm
    ? completeLaunch({ benchmark: request, comparesEngines, slurm: slurmOptionsOf(options) })
    : undefined;
  const spec = job?.benchmark ?? completeSpec(request);
  requireDrillCanStrike(spec, job?.slurm?.nodes ?? undefined);
  const address = locateHub(options);

  if (!job && !(address && (await isForHub(address, options)))) {
    if (save !== undefined) requireWritable('--save', save);
    const own: OwnSessionOptions = { rsh, openSink: (...run) => mirrorToHub(...run, options) };
    return await (comparesEngines
      ? showComparison(compareHere(spec, own, { save }), json)
      : showBenchmark(() => launchHere(spec, { ...own, save }), json));
  }
  if (save !== undefined)
    throw new RankwatchError('usage', 'a hub keeps this run; save it with `rankwatch runs export`');
  const onHub = async (launch: Parameters<typeof launchOnHub>[1]): Promise<BenchSession> =>
    sessionOf(await launchOnHub(address, launch));
  const start = (): Promise<BenchSession> =>
    onHub((hub) => (job ? hub.jobs.launch.mutate(job) : hub.bench.launch.mutate(spec)));
  if (!comparesEngines) return await showBenchmark(start, json);
  if (job) return await showComparison({ first: start }, json);
  return await showComparison(
    {
      first: () => start().then(endingAtFinding),
      second: ({ run: id }) => onHub((hub) => hub.bench.compare.mutate({ id })).then(endingAtFinding),
    },
    json,
  );
}

function requestOf(
  benchmark: string,
  options: BenchOptions,
): { benchmark: string } & Record<string, unknown> {
  const { timeout, stallAfter, compute, sleep, maxLatency, minBandwidth, env, ...rest } = options;
  const same = Object.fromEntries(Object.entries(rest).filter(([name]) => name in benchRequestSchema.shape));
  const takesNodes = !options.slurm && (options.engine === 'mpi' || options.engine === 'both');
  return {
    benchmark,
    ...same,
    hosts:
      options.hosts ??
      (takesNodes ? hostsInAllocation({ ...options, benchmark }, findAllocation()) : undefined),
    environment: env,
    timeoutMs: timeout,
    stallAfterMs: stallAfter,
    computeMs: compute,
    sleepMs: sleep,
    maxLatencyUs: maxLatency,
    minBandwidthMBps: minBandwidth,
  };
}

/** A hub that merely runs here is passed over if it has never heard of the hosts, as with new nodes. */
async function isForHub(address: HubAddress, { hosts = [], rsh, hub }: BenchOptions): Promise<boolean> {
  const others = new Set(hosts.filter((host) => !isOwnHost(host)));
  if (others.size === 0 || rsh !== undefined) return false;
  if (hub !== undefined) return true;
  if (isInAllocation({ hosts: [...others] })) return false;
  const fleet = await connectTo(address)((client) => client.fleet.get.query());
  return fleet.hosts.some(({ name }) => others.has(name));
}

function sessionOf(launched: LaunchedRun): BenchSession {
  return {
    ...launched,
    async look() {
      const [run, result] = await launched.look(async (hub, { id, benchmark }) =>
        benchmark === null ? undefined : await hub.bench.result.query({ id }),
      );
      return { run, result };
    },
  };
}

/** A hub's own runs have no `--abort-on`. It ends a run whose agent is silent by itself. */
function endingAtFinding(session: BenchSession): BenchSession {
  let dueMs = Infinity;
  let stopped: Promise<void> | undefined;
  return {
    ...session,
    async look() {
      const seen = await session.look();
      const isHung =
        isLive(seen.run) && seen.run.findings.some((each) => isOpen(each) && each.kind !== 'host-silent');
      dueMs = isHung ? Math.min(dueMs, performance.now() + STACKS_MS) : Infinity;
      if (performance.now() >= dueMs) await (stopped ??= session.stop());
      return seen;
    },
  };
}
