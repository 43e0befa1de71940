import { isOpen } from '../model/finding.ts';
import { unpackRanks } from '../model/rank-runs.ts';
import type { RunView } from './run-view.ts';
import type { BenchRequest } from '../bench/spec.ts';

const MAX_HOSTS = 16;
/** Of hosts that are not blamed. With two, a host that fails with both is told from a pair that fails. */
const WITNESSES = 2;
const TIMEOUT_MS = 20_000;

type Placed = Pick<RunView, 'hosts' | 'placement'>;

export function hostsOfRanks({ hosts, placement }: Placed, ranks: readonly number[]): string[] {
  const wanted = new Set(ranks);
  return hosts
    .filter((_, index) => unpackRanks(placement[index] ?? []).some((rank) => wanted.has(rank)))
    .map(({ name }) => name);
}

/**
 * The benchmark that tries a finding's hosts with no MPI in the way: if it passes the library is suspect, and if it fails,
 * the network. The stuck ranks still hold the processors, so it pins nothing and its figures mean little.
 */
export function crossCheckRequest(run: Placed & Pick<RunView, 'findings'>): BenchRequest | undefined {
  const finding = run.findings.find(isOpen);
  const blamed = hostsOfRanks(run, finding?.culprits ?? []);
  if (!finding || blamed.length === 0) return undefined;
  const cited = finding.evidence.flatMap(({ ranks }) => ranks.slice(0, WITNESSES));
  const others = new Set(
    [...hostsOfRanks(run, cited), ...run.hosts.map(({ name }) => name)].filter(
      (name) => !blamed.includes(name),
    ),
  );
  const hosts = [...blamed.slice(0, MAX_HOSTS - WITNESSES), ...[...others].slice(0, WITNESSES)];
  return {
    benchmark: 'pairs',
    hosts,
    iterations: 20,
    warmup: 2,
    window: 4,
    validate: true,
    pin: false,
    shareHosts: true,
    timeoutMs: TIMEOUT_MS,
  };
}
