/** Which hosts a run of `pairs` finds fault with. docs/benchmarks.md gives the rules in words. */
import { groupBy } from '../collections/memo.ts';
import { sortHosts } from '../formats/hostlist.ts';
import { countOf, formatFigure } from '../formats/units.ts';
import { percentile } from '../statistics/summary.ts';
import type { Pair } from './results.ts';
import type { BenchSpec } from './spec.ts';
import type { BenchState } from './state.ts';

/**
 * With no limit given, a host is slow if even its best pair is this many times worse than the others' median. The ranks
 * measure again from half of this: see native/bench/pair_suspects.c.
 */
const OUTLIER_FACTOR = 4;
/** Of three hosts, the other two have a single pair, which is a noisy yardstick. */
const LONE_PAIR_FACTOR = 20;

export interface HostProblem {
  host: string;
  kind: 'unreachable' | 'failing' | 'slow' | 'errors';
  text: string;
}

type Link = Pair & { ends: string[] };

/** Why a pair that worked is past the spec's limits, or past only one of them. */
export function slownessOf(
  { latencyUs, bandwidthMBps }: Pair,
  spec: BenchSpec,
  only?: 'latency' | 'bandwidth',
): string | undefined {
  const { maxLatencyUs, minBandwidthMBps } = spec;
  if (only !== 'bandwidth' && latencyUs !== null && maxLatencyUs !== null && latencyUs > maxLatencyUs)
    return `${formatFigure(latencyUs)} us, above the limit of ${maxLatencyUs}`;
  if (
    only !== 'latency' &&
    bandwidthMBps !== null &&
    minBandwidthMBps !== null &&
    bandwidthMBps < minBandwidthMBps
  )
    return `${formatFigure(bandwidthMBps)} MB/s, below the limit of ${minBandwidthMBps}`;
  return undefined;
}

/** A run that has ended is looked at again and again, and a large matrix takes a while to judge. */
const outliersOfEnded = new WeakMap<BenchState, HostProblem[]>();

export function findHostProblems(bench: BenchState): HostProblem[] {
  const { spec, placement } = bench;
  const hostsByRank = placement.flatMap(({ host, rankCount }) =>
    Array.from({ length: rankCount }, () => host),
  );
  const linksWhere = (isWanted: (pair: Pair) => unknown): Link[] =>
    [...bench.pairs.values()]
      .filter(isWanted)
      .toSorted((a, b) => a.from - b.from || a.to - b.to)
      .map((pair) => ({
        ...pair,
        ends: [...new Set([pair.from, pair.to].map((rank) => hostsByRank[rank] ?? ''))],
      }));
  // Until then a slow pair is only a suspect, which the ranks will measure again.
  const hasEnded = bench.endedHosts.size === placement.length;
  if (hasEnded && !outliersOfEnded.has(bench)) {
    const across = linksWhere(
      ({ from, to, error }) => error === null && hostsByRank[from] !== hostsByRank[to],
    );
    outliersOfEnded.set(bench, findOutliers(across, spec));
  }

  const problems: HostProblem[] = [
    ...[...bench.hostFaults.values()].map(({ host, kind, text }): HostProblem => ({
      host,
      kind: kind === 'absent' ? 'unreachable' : kind,
      text,
    })),
    ...bench.failures.flatMap(({ rank, died, message }): HostProblem[] =>
      rank !== null && died
        ? [{ host: hostsByRank[rank] ?? '', kind: 'failing', text: `rank ${rank} ${message}` }]
        : [],
    ),
    ...blame(linksWhere(({ error }) => error !== null)).map(([host, bad]): HostProblem => ({
      host,
      kind: bad.some(({ reachable }) => reachable) ? 'failing' : 'unreachable',
      text: `${countOf(bad.length, 'pair')} failed: ${bad[0]?.error}`,
    })),
    ...blame(linksWhere((pair) => hasEnded && pair.error === null && slownessOf(pair, spec))).map(
      ([host, bad]): HostProblem => ({
        host,
        kind: 'slow',
        text: `${countOf(bad.length, 'pair')} past a limit: ${bad[0] && slownessOf(bad[0], spec)}`,
      }),
    ),
    ...(outliersOfEnded.get(bench) ?? []),
  ];
  const byHost = groupBy(problems, ({ host }) => host);
  return sortHosts(byHost.keys()).flatMap((host) => byHost.get(host) ?? []);
}

/** The hosts with the most bad pairs, and so on until none is left. Where two ends are alike, both. */
function blame(badLinks: Link[]): [string, Link[]][] {
  const blamed: [string, Link[]][] = [];
  for (let left = badLinks; left.length > 0;) {
    const byHost = [...linksByHost(left)];
    const most = Math.max(...byHost.map(([, links]) => links.length));
    const worst = new Map(byHost.filter(([, links]) => links.length === most));
    blamed.push(...worst);
    left = left.filter(({ ends }) => !ends.some((host) => worst.has(host)));
  }
  return blamed;
}

function linksByHost(links: Link[]): Map<string, Link[]> {
  const ends = links.flatMap((link) => link.ends.map((host) => ({ host, link })));
  return new Map(
    [...groupBy(ends, ({ host }) => host)].map(([host, own]) => [host, own.map(({ link }) => link)]),
  );
}

function findOutliers(links: Link[], spec: BenchSpec): HostProblem[] {
  const measures = [
    { field: 'latencyUs', unit: 'us', limit: spec.maxLatencyUs, cost: (value: number) => value },
    {
      field: 'bandwidthMBps',
      unit: 'MB/s',
      limit: spec.minBandwidthMBps,
      cost: (value: number) => 1 / value,
    },
  ] as const;
  const byHost = [...linksByHost(links)];
  return measures.flatMap(({ field, unit, limit, cost }) => {
    const costsOf = (some: Link[]): number[] => some.flatMap((link) => link[field] ?? []).map(cost);
    const all = costsOf(links);
    if (limit !== null || all.length === 0) return [];
    // Whichever host is left out, the others' median is no lower than this, which spares most hosts the search.
    const floor = percentile(all, 10);
    return byHost.flatMap(([host, own]): HostProblem[] => {
      const best = Math.min(...costsOf(own));
      const others =
        best < OUTLIER_FACTOR * floor ? [] : costsOf(links.filter(({ ends }) => !ends.includes(host)));
      const usual = others.length === 0 ? Infinity : percentile(others, 50);
      if (best === Infinity || best < (others.length === 1 ? LONE_PAIR_FACTOR : OUTLIER_FACTOR) * usual)
        return [];
      const text = `${formatFigure(cost(best))} ${unit} at best, where the other hosts have ${formatFigure(cost(usual))}`;
      return [{ host, kind: 'slow', text }];
    });
  });
}
