/** Which hosts a run of `pairs` finds fault with. docs/benchmarks.md gives the rules in words. */
import { groupBy } from '../collections/memo.ts';
import { sortHosts } from '../formats/hostlist.ts';
import {
  describeFailed,
  describeMissing,
  describeSlow,
  type FailedLink,
  type LinkProblem,
} from './link-problems.ts';
import { createLinker, failedDirectionOf, joinsHosts, type Linker, type PairLink } from './pair-links.ts';
import type { Pair } from './results.ts';
import { findSlowFigures, findSuspectFigures } from './slow-figures.ts';
import { hostOfRank, type BenchState } from './state.ts';

export interface HostProblem {
  host: string;
  kind: 'unreachable' | 'failing' | 'slow' | 'errors' | 'unmeasured';
  /** The side of this host that is at fault. Null where the problem has no direction, or may be the other end's. */
  direction: 'sending' | 'receiving' | 'both' | null;
  text: string;
}

const MEASURES = ['latency', 'bandwidth'] as const;

type Reason = LinkProblem & Pick<HostProblem, 'kind'>;

/** A run that has ended is looked at again and again, and a large matrix takes a while to judge. */
const judged = new WeakMap<BenchState, { failures: BenchState['failures']; problems: HostProblem[] }>();

export function findHostProblems(bench: BenchState): HostProblem[] {
  const known = judged.get(bench);
  // Every batch of results replaces the list of failures.
  if (known?.failures === bench.failures) return known.problems;
  const hasEnded = bench.endedHosts.size === bench.placement.length;
  const own = faultsOfHosts(bench);
  const problems = join(
    bench.spec.benchmark === 'pairs' ? [...own, ...judgePairs(bench, own, hasEnded)] : own,
  );
  if (hasEnded) judged.set(bench, { failures: bench.failures, problems });
  return problems;
}

const warned = new WeakMap<HostProblem[], HostProblem[]>();

/** The hosts that stayed well behind the others, though not so far that they fail for it. */
export function findHostWarnings(bench: BenchState): HostProblem[] {
  if (bench.spec.benchmark !== 'pairs' || bench.endedHosts.size < bench.placement.length) return [];
  const problems = findHostProblems(bench);
  const known = warned.get(problems);
  if (known) return known;
  const [link, lost] = [createLinker(bench.placement), lostHosts(faultsOfHosts(bench))];
  const pairs = [...bench.pairs.values()].filter(
    ({ from, to }) => !link(from, to, false).hosts.some((host) => lost.has(host)),
  );
  const warnings = join(
    MEASURES.flatMap((measure) =>
      describeSlow(measure, findSuspectFigures(measure, pairs, bench.spec, link)),
    ).map((problem): Reason => ({ ...problem, kind: 'slow' })),
  );
  warned.set(problems, warnings);
  return warnings;
}

const lostHosts = (faults: Reason[]): Set<string> =>
  new Set(faults.flatMap(({ host, kind }) => (kind === 'errors' ? [] : host)));

function faultsOfHosts(bench: BenchState): Reason[] {
  const faults = [...bench.hostFaults.values()].map(({ host, kind, text }): Reason => ({
    host,
    kind: kind === 'absent' ? 'unreachable' : kind,
    side: null,
    text,
  }));
  const ofRanks = bench.failures.flatMap(({ rank, peer, died, message }): Reason[] => {
    if (rank === null || !(died || (peer === null && bench.spec.benchmark === 'pairs'))) return [];
    const text = `rank ${rank} ${died ? '' : 'failed: '}${message}`;
    return [{ host: hostOfRank(bench, rank) ?? '', kind: 'failing', side: null, text }];
  });
  return [...faults, ...ofRanks];
}

/** A host that was lost explains whatever became of its pairs, so those count against nobody else. */
function judgePairs(bench: BenchState, faults: Reason[], hasEnded: boolean): Reason[] {
  const link = createLinker(bench.placement);
  const lost = lostHosts(faults);
  const counts = ({ hosts }: PairLink): boolean => !hosts.some((host) => lost.has(host));
  const failing = describeFailed(failedLinks(bench, link).filter(counts)).map(
    ({ isReachable, ...problem }): Reason => ({ ...problem, kind: isReachable ? 'failing' : 'unreachable' }),
  );
  // Until then a slow pair is only a suspect, which the ranks will measure again.
  if (!hasEnded) return failing;

  const pairs = [...bench.pairs.values()].filter(({ from, to }) => counts(link(from, to, false)));
  const slow = MEASURES.flatMap((measure) =>
    describeSlow(measure, findSlowFigures(measure, pairs, bench.spec, link)),
  ).map((problem): Reason => ({ ...problem, kind: 'slow' }));
  const missing = describeMissing(missingLinks(bench, link).filter(counts)).map((problem): Reason => ({
    ...problem,
    kind: 'unmeasured',
  }));
  const named = new Set([...lost, ...[...failing, ...slow, ...missing].map(({ host }) => host)]);
  const untried = untriedHosts(bench, pairs, link)
    .filter((host) => !named.has(host))
    .map((host): Reason => ({
      host,
      kind: 'unmeasured',
      side: null,
      text: 'no other host was left to test it with',
    }));
  return [...failing, ...slow, ...missing, ...untried];
}

function failedLinks({ pairs, failures }: BenchState, link: Linker): FailedLink[] {
  const ofPairs = [...pairs.values()].flatMap((pair) => {
    const { from, to, reachable, error } = pair;
    if (error === null) return [];
    const direction = failedDirectionOf(pair);
    return { ...(direction ? link(...direction, true) : link(from, to, false)), reachable, error };
  });
  const ofRanks = failures.flatMap(({ rank, peer, died, message }) =>
    rank === null || peer === null || died
      ? []
      : { ...link(rank, peer, false), reachable: true, error: message },
  );
  return [...ofPairs.toSorted((a, b) => a.from - b.from || a.to - b.to), ...ofRanks];
}

function missingLinks({ pairs, spec: { np } }: BenchState, link: Linker): PairLink[] {
  const missing: PairLink[] = [];
  for (let from = 0; from < np; from++)
    for (let to = from + 1; to < np; to++)
      if (!pairs.has(from * np + to)) missing.push(link(from, to, false));
  return missing;
}

/** Where several hosts were asked for, a host passes only on a pair with another. */
function untriedHosts({ placement, hostFaults }: BenchState, pairs: Pair[], link: Linker): string[] {
  const placed = placement.map(({ host }) => host);
  if (new Set([...placed, ...hostFaults.keys()]).size === 1) return [];
  const working = pairs.flatMap(({ from, to, error }) => (error === null ? link(from, to, false) : []));
  const tried = new Set(working.filter(joinsHosts).flatMap(({ hosts }) => hosts));
  return placed.filter((host) => !tried.has(host));
}

/** One problem for each host and kind. */
function join(reasons: Reason[]): HostProblem[] {
  const byHost = groupBy(reasons, ({ host }) => host);
  return sortHosts(byHost.keys()).flatMap((host) =>
    [...groupBy(byHost.get(host) ?? [], ({ kind }) => kind)].map(([kind, own]): HostProblem => {
      const sides = [...new Set(own.flatMap(({ side }) => side ?? []))];
      const direction = sides.length > 1 ? 'both' : (sides[0] ?? null);
      return { host, kind, direction, text: own.map(({ text }) => text).join('; ') };
    }),
  );
}
