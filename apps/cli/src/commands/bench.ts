import { completeJob, completeSpec, RankwatchError, type BenchRequest } from '@rankwatch/core';
import { followBenchmark, type BenchSession } from '../bench/follow.ts';
import { launchHere } from '../bench/own-session.ts';
import type { SlurmFlags } from '../command-line/options.ts';
import { locateHub } from '../hubs/discovery.ts';
import { launchOnHub, type LaunchedRun } from '../hubs/launched-run.ts';
import { slurmOptionsOf } from '../hubs/slurm-flags.ts';
import { isOwnHost } from '../nodes/allocation.ts';
import { isInAllocation } from '../nodes/remote-agents.ts';
import { requireWritable } from '../output/files.ts';
import { joinSharedHub } from '../own-run/shared-hub.ts';

type Renamed = 'benchmark' | 'timeoutMs' | 'stallAfterMs' | 'maxLatencyUs' | 'minBandwidthMBps';

export interface BenchOptions extends Omit<BenchRequest, Renamed>, SlurmFlags {
  timeout?: number;
  stallAfter?: number;
  maxLatency?: number;
  minBandwidth?: number;
  hostfile?: string[];
  rsh?: string[];
  json?: boolean;
  save?: string;
  hub?: string;
}

/** Resolves to the exit status. */
export function bench(benchmark: string, options: BenchOptions): Promise<number> {
  return followBenchmark(chooseSession(benchmark, options), options.json ?? false);
}

function requestOf(benchmark: string, options: BenchOptions): object {
  const { timeout, stallAfter, maxLatency, minBandwidth, ...rest } = options;
  const notOfSpec = [
    'hostfile',
    'rsh',
    'json',
    'save',
    'hub',
    'slurm',
    'partition',
    'account',
    'nodes',
    'time',
  ];
  const same = Object.fromEntries(Object.entries(rest).filter(([name]) => !notOfSpec.includes(name)));
  return {
    benchmark,
    ...same,
    timeoutMs: timeout,
    stallAfterMs: stallAfter,
    maxLatencyUs: maxLatency,
    minBandwidthMBps: minBandwidth,
  };
}

function chooseSession(benchmark: string, options: BenchOptions): () => Promise<BenchSession> {
  const { save, rsh, hub, hosts = [] } = options;
  const request = requestOf(benchmark, options);
  const address = locateHub(options);
  const others = hosts.filter((host) => !isOwnHost(host));
  const needsNoHub =
    others.length === 0 || rsh !== undefined || (hub === undefined && isInAllocation({ hosts: others }));
  if (!options.slurm && (needsNoHub || !address)) {
    const spec = completeSpec(request);
    if (save !== undefined) requireWritable('--save', save);
    return () => launchHere(spec, { rsh, save, findAudience: (...run) => joinSharedHub(...run, options) });
  }

  if (save !== undefined)
    throw new RankwatchError('usage', 'a hub keeps this run; save it with `rankwatch runs export`');
  const job = options.slurm ? completeJob({ benchmark: request, slurm: slurmOptionsOf(options) }) : undefined;
  const spec = job?.benchmark ?? completeSpec(request);
  return async () =>
    sessionOf(
      await launchOnHub(address, (client) =>
        job ? client.jobs.launch.mutate(job) : client.bench.launch.mutate(spec),
      ),
    );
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
