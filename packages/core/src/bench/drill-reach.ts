/**
 * Where a drill's fault cannot strike. Somebody who asks for such a run is refused. A sweep's trials still run, since narrowing
 * looks for just these cases, and their verdict says so.
 */
import { formatCount } from '../formats/units.ts';
import { RankwatchError } from '../model/error.ts';
import { benchmarks, isTimeDrill, type DrillName } from './benchmarks.ts';
import { healthyMsOf } from './drills.ts';
import { placeRanks, type BenchSpec } from './spec.ts';

/** As in packages/native/transport/faults.c. */
const USUAL_THRESHOLD_BYTES = 8192;

interface Layout {
  spec: BenchSpec;
  /** The transport between ranks of one host. */
  inside: string;
  /** Those that the rank can use with any peer. */
  transportsOf: (rank: number) => string[];
  shareHost: (one: number, other: number) => boolean;
}

/** Each gives the cause, or something false where the fault may strike. */
const OBSTACLES: Record<DrillName, (layout: Layout) => string | false> = {
  'unreachable-peer': (layout) => lacksRank(layout, 2) || lacksTcp(layout, 2),
  'unregistered-progress': ({ transportsOf }) =>
    transportsOf(1).every((name) => name === 'ofi') &&
    'it spares ofi, and rank 1 uses nothing else; choose the transport shm or tcp',
  'stuck-teardown': (layout) => lacksRank(layout, 3),
  'address-race': ({ spec }) =>
    spec.preconnect && 'a rank that connects up front has every address before it sends',
  'duplicate-handshake': (layout) =>
    lacksRank(layout, 2) ||
    ((layout.inside === 'ofi' || (layout.inside === 'shm' && !layout.shareHost(0, 2))) &&
      'rank 0 must reach rank 2 over tcp alone, or over shm; choose the transport tcp'),
  'size-boundary': ({ spec, inside, transportsOf }) => {
    const threshold = spec.drillAbove ?? USUAL_THRESHOLD_BYTES;
    const loses = `it loses messages above ${formatCount(threshold)} bytes`;
    if (benchmarks[spec.benchmark].defaultSizes === null) return `${loses}, and ${spec.benchmark} sends none`;
    if (Math.max(...spec.sizes) <= threshold) return `${loses}, and no size is that large`;
    return (
      !transportsOf(0).includes(inside) &&
      `its fault is in ${inside}, and rank 0 is alone on its host; choose the transport tcp`
    );
  },
  'rank-slow': (layout) => lacksRank(layout, 2),
  'link-slow': (layout) => lacksTcp(layout, 1),
  'cpu-shared': ({ spec, shareHost }) =>
    (!shareHost(0, 1) && 'ranks 0 and 1 are on different hosts, so they cannot share a processor') ||
    (spec.computeMs === null &&
      'it slows ranks that compute, so it needs bcast, allreduce or alltoall with --compute'),
  'job-slowed': () => false,
};

function lacksRank({ spec }: Layout, rank: number): string | false {
  return spec.np <= rank && `its fault is in rank ${rank}, so it needs at least ${rank + 1} ranks`;
}

function lacksTcp({ transportsOf }: Layout, rank: number): string | false {
  const used = transportsOf(rank);
  return (
    !used.includes('tcp') &&
    `its fault is in the TCP sockets of rank ${rank}, which uses ${used.join(' and ')}; choose the transport tcp`
  );
}

/** Why the fault cannot strike, where the spec alone shows it. Slurm may have yet to name the hosts. */
export function drillObstacle(spec: BenchSpec, hostCount = spec.hosts.length): string | undefined {
  if (spec.drill === null) return undefined;
  const [inside = '', between = inside] = spec.transport.split('+');
  const placement = placeRanks(
    spec.np,
    Array.from({ length: Math.max(1, hostCount) }, () => ''),
  );
  const hostOf = (rank: number) => placement.find(({ firstRank, rankCount }) => rank < firstRank + rankCount);
  const layout: Layout = {
    spec,
    inside,
    transportsOf: (rank) => [
      ...new Set([...(hostOf(rank)?.rankCount === 1 ? [] : [inside]), ...(hostCount > 1 ? [between] : [])]),
    ],
    shareHost: (one, other) => hostOf(one) === hostOf(other),
  };
  return OBSTACLES[spec.drill](layout) || undefined;
}

export function requireDrillCanStrike(spec: BenchSpec, hostCount?: number): void {
  const obstacle = drillObstacle(spec, hostCount);
  if (obstacle !== undefined)
    throw new RankwatchError('usage', `the ${spec.drill} drill cannot strike: ${obstacle}`);
}

/** Of a run that has finished with no finding and no advisory. Nothing if it is no drill. */
export function missedDrillSentence(spec: BenchSpec): string | undefined {
  const { drill, stallAfterMs } = spec;
  if (drill === null) return undefined;
  const obstacle = drillObstacle(spec);
  if (obstacle !== undefined) return `The ${drill} drill did not strike: ${obstacle}.`;
  if (drill === 'stuck-teardown')
    return `The ${drill} drill did not strike for long enough to give a finding: it ends at the timeout, which must be longer than the stall limit.`;
  if (!isTimeDrill(drill)) return `The ${drill} drill did not strike.`;
  const start =
    drill === 'job-slowed' ? `, which starts after ${Math.round(healthyMsOf(stallAfterMs) / 1000)} s,` : '';
  return `The ${drill} drill${start} did not strike hard enough or for long enough to give an advisory.`;
}
