/** Which figures of `pairs` are slow: past a limit or, where there is none, far behind the others. */
import { formatFigure } from '../formats/units.ts';
import { percentile } from '../statistics/summary.ts';
import { linksByEnd } from './blame.ts';
import { joinsHosts, type Linker, type PairLink } from './pair-links.ts';
import type { Pair } from './results.ts';
import type { BenchSpec } from './spec.ts';

/**
 * A host is slow if even its best figure is this many times worse than the others' median. The ranks measure again from
 * half of each factor: see native/bench/pair_suspects.c.
 */
const HOST_FACTOR = 4;
/** Where a single pair is judged or is the yardstick, or where other work held the processors. */
const NOISY_FACTOR = 20;
/** One direction is held against this percentile of all, fastest first, so that many slow hosts do not hide each other. */
const FAST_PERCENT = 10;

export type Measure = 'latency' | 'bandwidth';

interface Figure extends PairLink {
  value: number;
  /** Higher is slower. */
  cost: number;
  isDisturbed: boolean;
}

export interface SlowFigure extends Figure {
  /** What it is held against, as the end of a sentence. */
  yardstick: string;
}

export const UNITS: Record<Measure, string> = { latency: 'us', bandwidth: 'MB/s' };

/** The function is its own inverse. */
const costOf = (measure: Measure, value: number): number => (measure === 'latency' ? value : 1 / value);

/** Of the pairs that worked. */
export function findSlowFigures(
  measure: Measure,
  pairs: readonly Pair[],
  spec: BenchSpec,
  link: Linker,
): SlowFigure[] {
  const figures = pairs.flatMap((pair) => (pair.error === null ? figuresOf(measure, pair, link) : []));
  const limit = measure === 'latency' ? spec.maxLatencyUs : spec.minBandwidthMBps;
  if (limit === null) return findOutliers(measure, figures.filter(joinsHosts));
  const yardstick = `${measure === 'latency' ? 'above' : 'below'} the limit of ${limit}`;
  return figures.filter(({ cost }) => cost > costOf(measure, limit)).map((each) => ({ ...each, yardstick }));
}

/** Version 0.1.0 measured one direction, which cannot tell a host's sending from its receiving. */
function figuresOf(measure: Measure, pair: Pair, link: Linker): Figure[] {
  const { from, to, latencyUs, bandwidthMBps, reverseBandwidthMBps } = pair;
  const figure = (value: number | null, of: PairLink, isDisturbed = false): Figure[] =>
    value === null ? [] : [Object.assign(of, { value, cost: costOf(measure, value), isDisturbed })];
  if (measure === 'latency') return figure(latencyUs, link(from, to, false));
  if (reverseBandwidthMBps === undefined) return figure(bandwidthMBps, link(from, to, false));
  return [
    ...figure(bandwidthMBps, link(from, to, true), pair.disturbed),
    ...figure(reverseBandwidthMBps, link(to, from, true), pair.reverseDisturbed),
  ];
}

function findOutliers(measure: Measure, figures: Figure[]): SlowFigure[] {
  const costsOf = (some: Figure[]): number[] => some.map(({ cost }) => cost);
  const shown = (cost: number): string => formatFigure(costOf(measure, cost));
  const fast = percentile(costsOf(figures), FAST_PERCENT);
  const usualCosts = new Map<Figure, number>();
  for (const [end, own] of linksByEnd(figures)) {
    const best = Math.min(...costsOf(own));
    // Whichever host is left out, the others' median is no faster, which spares most hosts the search.
    if (best < HOST_FACTOR * fast) continue;
    const host = own[0]?.hosts[own[0].ends.indexOf(end)] ?? '';
    const others = figures.filter(({ hosts }) => !hosts.includes(host));
    const isLonePair = others.length <= (others[0]?.isDirected ? 2 : 1);
    const isNoisy = isLonePair || own.every(({ isDisturbed }) => isDisturbed);
    const usual = percentile(costsOf(others), 50);
    if (best >= (isNoisy ? NOISY_FACTOR : HOST_FACTOR) * usual)
      for (const figure of own) usualCosts.set(figure, Math.min(usual, usualCosts.get(figure) ?? usual));
  }
  return figures.flatMap((figure) => {
    const usual = usualCosts.get(figure);
    if (usual !== undefined) return { ...figure, yardstick: `where the other hosts have ${shown(usual)}` };
    return figure.isDirected && figure.cost >= NOISY_FACTOR * fast
      ? { ...figure, yardstick: `where the fastest reach ${shown(fast)}` }
      : [];
  });
}
