import { findHostProblems, findHostWarnings, type HostProblem } from '../bench/acceptance.ts';
import { benchmarks, type BenchmarkName, type BenchUnit } from '../bench/benchmarks.ts';
import type { EngineRun } from '../bench/comparison.ts';
import type { BenchFailure, BenchRank, BenchRow, Pair, Route } from '../bench/results.ts';
import type { BenchSpec, HostRanks } from '../bench/spec.ts';
import { resultsOf, progressOf, type BenchState } from '../bench/state.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { unpackFinding, type UnpackedFinding } from '../model/finding.ts';
import type { RunEnd } from '../model/ending.ts';
import type { RunState } from '../state/run-state.ts';
import { mean, percentile } from '../statistics/summary.ts';
import { leadingStep } from './steps.ts';
import { benchFailureSentence } from './bench-verdict.ts';
import { trafficOf, type Traffic } from './traffic.ts';

/** `pairs` measures its latency at this size. */
const PAIR_LATENCY_BYTES = 8;

/** What `bench --json` writes. Scripts depend on it: add fields, never rename one. */
export interface BenchResult {
  schemaVersion: 1;
  benchmark: BenchmarkName;
  unit: BenchUnit;
  /** For `pairs`, one row: the latency over all pairs that passed. */
  rows: BenchRow[];
  run: string;
  /** Null while it runs. */
  outcome: RunEnd['outcome'] | null;
  progress: { done: number; total: number };
  engine: BenchSpec['engine'];
  library: string;
  np: number;
  /** What the ranks really used, joined by `+` where there are several. Null is "not observable", or not yet. */
  transport: string | null;
  device: string | null;
  provider: string | null;
  hosts: HostRanks[];
  ranks: BenchRank[];
  pairs: Pair[];
  /** Why it failed, in a sentence, and what each rank said. */
  failure: string | null;
  failures: BenchFailure[];
  /** What is wrong with which host, and those hosts as a hostlist. Only `pairs` fails for it. */
  hostProblems: HostProblem[];
  failingHosts: string;
  /** Hosts that stayed well behind the others in `pairs`, but do not fail for it. A hub of release 0.1 sends none. */
  hostWarnings?: HostProblem[];
  findings: UnpackedFinding[];
  traffic: Traffic;
  spec: BenchSpec;
  /** In the second run of a comparison, what the same benchmark came to on MPI. */
  onMpi: EngineRun | null;
}

export function benchResult(run: RunState, bench: BenchState): BenchResult {
  const { spec } = bench;
  const { rows, pairs, ranks, failures } = resultsOf(bench);
  const routes = usedRoutes(ranks, bench.placement);
  const hostProblems = run.endedBy === null ? findHostProblems(bench) : [];
  const named = (field: 'transport' | 'device' | 'provider'): string | null =>
    [...new Set(routes.flatMap((route) => route[field] ?? []))].join('+') || null;
  return {
    schemaVersion: 1,
    benchmark: spec.benchmark,
    unit: benchmarks[spec.benchmark].unit,
    rows: spec.benchmark === 'pairs' ? rowsOverPairs(pairs, spec.validate) : rows,
    run: run.meta.id,
    outcome: run.end?.outcome ?? null,
    progress: progressOf(bench),
    engine: spec.engine,
    library: leadingStep(run).library,
    np: spec.np,
    transport: named('transport'),
    device: named('device'),
    provider: named('provider'),
    hosts: bench.placement,
    ranks,
    pairs,
    failure: benchFailureSentence(run) ?? null,
    failures,
    hostProblems,
    failingHosts: formatHostlist(hostProblems.map(({ host }) => host)),
    hostWarnings: run.endedBy === null ? findHostWarnings(bench) : [],
    findings: run.findings.map(unpackFinding),
    traffic: trafficOf(leadingStep(run)),
    spec,
    onMpi: bench.onMpi,
  };
}

/** Until ranks have counted their peers, every transport that they opened may be in use. */
function usedRoutes(ranks: BenchRank[], placement: HostRanks[]): Route[] {
  const hasNeighbours = placement.some(({ rankCount }) => rankCount > 1);
  const opened = ranks
    .flatMap(({ routes }) => routes)
    .filter(({ transport }) => hasNeighbours || transport !== 'shm');
  const used = opened.filter(({ peers }) => peers !== 0);
  return used.length > 0 ? used : opened;
}

function rowsOverPairs(pairs: Pair[], validated: boolean): BenchRow[] {
  const latencies = pairs.flatMap(({ latencyUs, error }) => (error === null ? (latencyUs ?? []) : []));
  if (latencies.length === 0) return [];
  const at = (percent: number): number => percentile(latencies, percent);
  const spread = { best: at(0), p50: at(50), p90: at(90), p99: at(99), worst: at(100) };
  return [
    {
      sizeBytes: PAIR_LATENCY_BYTES,
      value: mean(latencies),
      ...spread,
      iterations: latencies.length,
      validated,
    },
  ];
}

/** `tcp on eth0`, `ofi (verbs;ofi_rxm) on mlx5_0`, or nothing while it is not known. */
export function describeRoute({ transport, device, provider }: BenchResult): string | undefined {
  if (transport === null) return undefined;
  const place = device === null || transport === 'shm' ? '' : ` on ${device}`;
  return `${transport}${provider === null ? '' : ` (${provider})`}${place}`;
}

/** A rank goes by its host's name where it is alone there. */
export function nameOfRank({ hosts }: BenchResult, rank: number): string {
  const hostRanks = hosts.find(({ firstRank, rankCount }) => rank < firstRank + rankCount);
  if (!hostRanks || hosts.length === 1) return String(rank);
  return hostRanks.rankCount === 1 ? hostRanks.host : `${hostRanks.host}:${rank}`;
}

/** The same run again, also on the hosts that `pairs` had to leave out. */
export function specAgain({ spec, hostProblems }: BenchResult): BenchSpec {
  const hosts = [...new Set([...spec.hosts, ...hostProblems.map(({ host }) => host)])];
  if (spec.hosts.length === 0 || hosts.length === spec.hosts.length) return spec;
  return {
    ...spec,
    hosts,
    np: (spec.hosts.length === 1 ? 1 : Math.ceil(spec.np / spec.hosts.length)) * hosts.length,
  };
}
