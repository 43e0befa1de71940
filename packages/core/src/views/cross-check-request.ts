import { isOpen } from '../model/finding.ts';
import { firstRanks, packRanks, someRank, type RankRuns } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import { benchOf } from '../bench/state.ts';
import type { StepState } from '../state/run-state.ts';
import { carrierOptions, crossCheckSizes, type EngineTrial } from './cross-check.ts';
import { engineTrialOfStep } from './engine-trial.ts';
import { placementOf, type RunPageView } from './run-page-view.ts';
import { rankFindings } from './verdict.ts';
import type { BenchRequest } from '../bench/spec.ts';

const MAX_HOSTS = 16;
/** Of hosts that are not blamed. With two, a host that fails with both is told from a pair that fails. */
const WITNESSES = 2;
const TIMEOUT_MS = 20_000;

interface Placed {
  hosts: readonly { name: string }[];
  placement: RankRuns[];
}

export function hostsOfRanks({ hosts, placement }: Placed, ranks: RankRuns): string[] {
  const wanted = new RankSet(ranks);
  return hosts
    .filter((_, index) => someRank(placement[index] ?? [], (rank) => wanted.has(rank)))
    .map(({ name }) => name);
}

/** The culprits' hosts, and a few more to hold them against. */
function hostsToCheck(
  run: Placed & Pick<RunPageView, 'findings'>,
): { blamed: string[]; witnesses: string[] } | undefined {
  const finding = run.findings.find(isOpen);
  const blamed = hostsOfRanks(run, finding?.culprits ?? []);
  if (!finding || blamed.length === 0) return undefined;
  const cited = packRanks(finding.evidence.flatMap(({ ranks }) => firstRanks(ranks, WITNESSES)));
  const others = new Set([...hostsOfRanks(run, cited), ...run.hosts.map(({ name }) => name)]);
  for (const name of blamed) others.delete(name);
  return { blamed, witnesses: [...others].slice(0, WITNESSES) };
}

/**
 * The benchmark that tries a finding's hosts with no MPI in the way: as MPI reached them and at the sizes that stalled, where
 * `mpi` knows those. The stuck ranks still hold the processors, so it pins nothing and its figures mean little.
 */
export function crossCheckRequest(
  run: Placed & Pick<RunPageView, 'findings'>,
  mpi?: Pick<EngineTrial, 'carrier' | 'failedSizes'>,
): BenchRequest | undefined {
  const found = hostsToCheck(run);
  if (!found) return undefined;
  return {
    // `pairs` would try only the largest size.
    ...(mpi?.failedSizes.length
      ? { benchmark: 'alltoall', sizes: crossCheckSizes(mpi.failedSizes) }
      : { benchmark: 'pairs' }),
    ...(mpi?.carrier && carrierOptions(mpi.carrier)),
    hosts: [...found.blamed.slice(0, MAX_HOSTS - WITNESSES), ...found.witnesses],
    iterations: 20,
    warmup: 2,
    window: 4,
    validate: true,
    pin: false,
    shareHosts: true,
    timeoutMs: TIMEOUT_MS,
  };
}

export interface CrossCheckSide {
  engine: 'core' | 'mpi';
  trial: EngineTrial;
}

/** A step as one side of a cross-check. Of a job on MPI, only the hosts that its finding concerns count. */
export function crossCheckSideOf(step: StepState): CrossCheckSide {
  const engine = benchOf(step.run)?.spec.engine ?? 'mpi';
  const trial = engineTrialOfStep(step);
  const found =
    engine === 'mpi' &&
    hostsToCheck({
      hosts: step.run.hosts,
      placement: placementOf(step),
      findings: rankFindings(step.findings),
    });
  return { engine, trial: found ? { ...trial, hosts: [...found.blamed, ...found.witnesses] } : trial };
}
