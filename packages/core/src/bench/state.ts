import * as z from 'zod';
import { limits } from '../model/limits.ts';
import { listOf, nameSchema } from '../model/scalars.ts';
import type { RunState } from '../state/run-state.ts';
import { BENCH_ON_MPI, engineRunSchema, type EngineRun } from './comparison.ts';
import {
  resultBatchSchema,
  type BenchFailure,
  type BenchRank,
  type BenchRow,
  type HostFault,
  type Pair,
  type ResultBatch,
} from './results.ts';
import { benchSpecSchema, placeRanks, type BenchSpec, type HostRanks } from './spec.ts';

/** What a run that is a benchmark has besides. */
export interface BenchState {
  readonly spec: BenchSpec;
  readonly placement: HostRanks[];
  readonly rows: Map<number, BenchRow>;
  readonly pairs: Map<number, Pair>;
  readonly ranks: Map<number, BenchRank>;
  /** Deaths first, and otherwise as they were reported. */
  failures: BenchFailure[];
  readonly hostFaults: Map<string, HostFault>;
  /** The hosts whose ranks have all ended. */
  readonly endedHosts: Set<string>;
  /** Set in the second run of a comparison. */
  onMpi: EngineRun | null;
}

/** The kinds of attachment that make a run a benchmark: its plan, batches of results, and the end of a host's ranks. */
export const BENCH_PLAN = 'bench-plan';
export const BENCH_RESULTS = 'bench-results';
export const BENCH_ENDED = 'bench-ended';

/** The hosts are the spec's, or else the one that the hub chose. */
export const benchPlanSchema = z.object({
  spec: benchSpecSchema,
  hosts: listOf(nameSchema, limits.hostsPerRun),
});
export type BenchPlan = z.infer<typeof benchPlanSchema>;

export function createBenchState(spec: BenchSpec, hosts: readonly string[]): BenchState {
  return {
    spec,
    placement: placeRanks(spec.np, hosts),
    rows: new Map(),
    pairs: new Map(),
    ranks: new Map(),
    failures: [],
    hostFaults: new Map(),
    endedHosts: new Set(),
    onMpi: null,
  };
}

const read = new WeakMap<RunState, { bench: BenchState | null; count: number }>();

/** Null for a run that is no benchmark. Each attachment is read once, and one that does not fit the plan is passed over. */
export function benchOf(run: RunState): BenchState | null {
  const known = read.get(run) ?? { bench: null, count: 0 };
  read.set(run, known);
  if (known.count === run.attachments.size) return known.bench;
  for (const { kind, host, value } of [...run.attachments.values()].slice(known.count)) {
    const plan = kind === BENCH_PLAN && host === null ? benchPlanSchema.safeParse(value).data : undefined;
    const batch = kind === BENCH_RESULTS ? resultBatchSchema.safeParse(value).data : undefined;
    if (plan?.hosts.length) known.bench ??= createBenchState(plan.spec, plan.hosts);
    if (batch && known.bench) applyBatch(known.bench, batch);
    if (kind === BENCH_ON_MPI && host === null && known.bench)
      known.bench.onMpi = engineRunSchema.safeParse(value).data ?? null;
    if (kind === BENCH_ENDED && host !== null && known.bench?.placement.some((each) => each.host === host))
      known.bench.endedHosts.add(host);
  }
  known.count = run.attachments.size;
  return known.bench;
}

export function hostOfRank({ placement }: BenchState, rank: number): string | undefined {
  return placement.find(({ firstRank, rankCount }) => rank < firstRank + rankCount)?.host;
}

export function applyBatch(bench: BenchState, batch: ResultBatch): void {
  const { rows, pairs, ranks, failures, hostFaults } = batch;
  const { np, sizes, benchmark } = bench.spec;
  const isForeign =
    rows.some(({ sizeBytes }) => !sizes.includes(sizeBytes)) ||
    pairs.some(({ from, to }) => benchmark !== 'pairs' || from >= to || to >= np) ||
    ranks.some(({ rank }) => rank >= np);
  if (isForeign) return;

  for (const row of rows) bench.rows.set(row.sizeBytes, row);
  for (const rank of ranks) bench.ranks.set(rank.rank, rank);
  for (const pair of pairs) {
    const key = pair.from * np + pair.to;
    bench.pairs.set(key, mergePair(bench.pairs.get(key) ?? pair, pair));
  }
  for (const fault of hostFaults) {
    const isLost = bench.hostFaults.get(fault.host)?.kind === 'absent';
    if (!isLost && bench.hostFaults.size < limits.hostsPerRun) bench.hostFaults.set(fault.host, fault);
  }
  const isNew = ({ rank, message }: BenchFailure): boolean =>
    !bench.failures.some((known) => known.rank === rank && known.message === message);
  bench.failures = [...bench.failures, ...failures.filter(isNew)]
    .toSorted((a, b) => Number(b.died) - Number(a.died))
    .slice(0, limits.benchFailures);
}

/**
 * The latest report has the best figures, and one that names a failed direction is the last. Either end can report a
 * failure, and the first to do so saw its cause.
 */
function mergePair(earlier: Pair, later: Pair): Pair {
  const weigh = ({ latencyUs, measurements = 1, failedDirection }: Pair): number =>
    failedDirection ? Infinity : latencyUs === null ? 0 : measurements;
  return {
    ...(weigh(later) > weigh(earlier) ? later : earlier),
    reachable: earlier.reachable && later.reachable,
    error: earlier.error ?? later.error,
  };
}

export function resultsOf({ rows, pairs, ranks, failures, hostFaults }: BenchState): ResultBatch {
  return {
    rows: [...rows.values()].toSorted((a, b) => a.sizeBytes - b.sizeBytes),
    pairs: [...pairs.values()].toSorted((a, b) => a.from - b.from || a.to - b.to),
    ranks: [...ranks.values()].toSorted((a, b) => a.rank - b.rank),
    failures,
    hostFaults: [...hostFaults.values()],
  };
}

/** In rows, or for `pairs` in pairs. */
export function progressOf({ spec, rows, pairs }: BenchState): { done: number; total: number } {
  return spec.benchmark === 'pairs'
    ? { done: pairs.size, total: (spec.np * (spec.np - 1)) / 2 }
    : { done: rows.size, total: spec.sizes.length };
}

export function failedPairs({ pairs }: BenchState): Pair[] {
  return [...pairs.values()].filter(({ error }) => error !== null);
}
