import { RankwatchError } from '../model/error.ts';
import { limits } from '../model/limits.ts';
import type { BenchFailure, BenchNews, BenchRank, BenchRow, HostFault, Pair } from './news.ts';
import { placeRanks, type BenchSpec, type Share } from './spec.ts';

/** What a run that is a benchmark has besides. */
export interface BenchState {
  readonly spec: BenchSpec;
  readonly shares: Share[];
  readonly rows: Map<number, BenchRow>;
  readonly pairs: Map<number, Pair>;
  readonly ranks: Map<number, BenchRank>;
  /** Deaths first, and otherwise as they were reported. */
  failures: BenchFailure[];
  readonly hostFaults: Map<string, HostFault>;
  /** The hosts whose ranks have all ended, and when. */
  readonly endedHosts: Map<string, number>;
}

export function createBenchState(spec: BenchSpec, hosts: readonly string[]): BenchState {
  const shares = placeRanks(spec.np, hosts);
  return {
    spec,
    shares,
    rows: new Map(),
    pairs: new Map(),
    ranks: new Map(),
    failures: [],
    hostFaults: new Map(),
    endedHosts: new Map(),
  };
}

export function hostOfRank({ shares }: BenchState, rank: number): string | undefined {
  return shares.find(({ firstRank, rankCount }) => rank < firstRank + rankCount)?.host;
}

export function applyNews(bench: BenchState, news: BenchNews): void {
  const { rows, pairs, ranks, failures, hostFaults } = news;
  const { np, sizes, benchmark } = bench.spec;
  const isForeign =
    rows.some(({ sizeBytes }) => !sizes.includes(sizeBytes)) ||
    pairs.some(({ from, to }) => benchmark !== 'pairs' || from >= to || to >= np) ||
    ranks.some(({ rank }) => rank >= np);
  if (isForeign)
    throw new RankwatchError('malformed', 'a result names a size or a rank that the run does not have');

  for (const row of rows) bench.rows.set(row.sizeBytes, row);
  for (const rank of ranks) bench.ranks.set(rank.rank, rank);
  for (const pair of pairs) {
    const key = pair.from * np + pair.to;
    bench.pairs.set(key, mergePair(bench.pairs.get(key) ?? pair, pair));
  }
  for (const fault of hostFaults) {
    if (bench.hostFaults.size < limits.hostsPerRun) bench.hostFaults.set(fault.host, fault);
  }
  const isNew = ({ rank, message }: BenchFailure): boolean =>
    !bench.failures.some((known) => known.rank === rank && known.message === message);
  bench.failures = [...bench.failures, ...failures.filter(isNew)]
    .toSorted((a, b) => Number(b.died) - Number(a.died))
    .slice(0, limits.benchFailures);
}

/**
 * Only the lower rank measures, and its latest report has its best figures. Either end can report a failure, and the
 * first to do so saw its cause.
 */
function mergePair(earlier: Pair, later: Pair): Pair {
  const weigh = ({ latencyUs, measurements = 1 }: Pair): number => (latencyUs === null ? 0 : measurements);
  return {
    ...(weigh(later) > weigh(earlier) ? later : earlier),
    reachable: earlier.reachable && later.reachable,
    error: earlier.error ?? later.error,
  };
}

export function newsOf({ rows, pairs, ranks, failures, hostFaults }: BenchState): BenchNews {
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
