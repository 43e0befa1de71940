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
/** From these the ranks measure a host or a direction again. What stays so far behind gets a warning. */
const SUSPECT_HOST_FACTOR = HOST_FACTOR / 2;
const SUSPECT_DIRECTION_FACTOR = NOISY_FACTOR / 2;
/** One direction is held against this percentile of all, fastest first, so that many slow hosts do not hide each other. */
const FAST_PERCENT = 10;

export type Measure = 'latency' | 'bandwidth';

interface Figure extends PairLink {
  value: number;
  /** Higher is slower. */
  cost: number;
  isDisturbed: boolean;
  /** Its pair was measured again. */
  isRepeated: boolean;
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
  const [figures, limit] = [figuresOfAll(measure, pairs, link), limitOf(measure, spec)];
  if (limit === null)
    return [...findOutliers(measure, figures.filter(joinsHosts), SLOW)].map(([figure, yardstick]) => ({
      ...figure,
      yardstick,
    }));
  const yardstick = `${measure === 'latency' ? 'above' : 'below'} the limit of ${limit}`;
  return figures.filter(({ cost }) => cost > costOf(measure, limit)).map((each) => ({ ...each, yardstick }));
}

/** Those that are not slow, but stayed well behind the others when they were measured again. A limit admits them all. */
export function findSuspectFigures(
  measure: Measure,
  pairs: readonly Pair[],
  spec: BenchSpec,
  link: Linker,
): SlowFigure[] {
  if (limitOf(measure, spec) !== null || !pairs.some(isRepeated)) return [];
  const figures = figuresOfAll(measure, pairs, link).filter(joinsHosts);
  const slow = findOutliers(measure, figures, SLOW);
  return [...findOutliers(measure, figures, SUSPECT)].flatMap(([figure, yardstick]) => {
    if (slow.has(figure)) return [];
    return {
      ...figure,
      yardstick: yardstick + (figure.isDisturbed ? ', but other work held its processors' : ''),
    };
  });
}

const isRepeated = ({ measurements = 1 }: Pair): boolean => measurements > 1;

const limitOf = (measure: Measure, spec: BenchSpec): number | null =>
  measure === 'latency' ? spec.maxLatencyUs : spec.minBandwidthMBps;

const figuresOfAll = (measure: Measure, pairs: readonly Pair[], link: Linker): Figure[] =>
  pairs.flatMap((pair) => (pair.error === null ? figuresOf(measure, pair, link) : []));

/** Version 0.1.0 measured one direction, which cannot tell a host's sending from its receiving. */
function figuresOf(measure: Measure, pair: Pair, link: Linker): Figure[] {
  const { from, to, latencyUs, bandwidthMBps, reverseBandwidthMBps } = pair;
  const figure = (value: number | null, of: PairLink, isDisturbed = false): Figure[] =>
    value === null
      ? []
      : [
          Object.assign(of, {
            value,
            cost: costOf(measure, value),
            isDisturbed,
            isRepeated: isRepeated(pair),
          }),
        ];
  if (measure === 'latency') return figure(latencyUs, link(from, to, false));
  if (reverseBandwidthMBps === undefined) return figure(bandwidthMBps, link(from, to, false));
  return [
    ...figure(bandwidthMBps, link(from, to, true), pair.disturbed),
    ...figure(reverseBandwidthMBps, link(to, from, true), pair.reverseDisturbed),
  ];
}

const costsOf = (figures: Figure[]): number[] => figures.map(({ cost }) => cost);

/** How far behind a figure must be. */
interface Bar {
  /** No host counts below this many times the fast figures' cost. */
  leastHostFactor: number;
  /** `own` are of one end of a host, and `others` of the pairs without that host, whose median cost is `usual`. */
  isHostBehind(own: Figure[], others: Figure[], usual: number): boolean;
  isDirectionBehind(figure: Figure, fast: number, all: Figure[]): boolean;
}

const SLOW: Bar = {
  leastHostFactor: HOST_FACTOR,
  isHostBehind(own, others, usual) {
    const best = Math.min(...costsOf(own));
    // Where its other figures are far worse still, they are another host's doing, and a disturbed one is all that is left.
    const alike = own.filter(({ cost }) => cost < NOISY_FACTOR * best);
    if (alike.length < own.length && alike.length === 1 && alike[0]?.isDisturbed)
      return best >= NOISY_FACTOR ** 2 * usual;
    if (best >= NOISY_FACTOR * usual) return true;
    const isLonePair = others.length <= (others[0]?.isDirected ? 2 : 1);
    if (!isLonePair) return own.some(({ isDisturbed }) => !isDisturbed) && best >= HOST_FACTOR * usual;
    // One figure may be fast by luck, so both of the lone pair's directions must be that far ahead.
    const isSure = others.length === 2 && own.every((each) => each.isRepeated && !each.isDisturbed);
    return isSure && best >= HOST_FACTOR * Math.max(...costsOf(others));
  },
  // Among more hosts, one disturbed figure could shift the blame from a host that is slow to one that is not.
  isDirectionBehind: ({ cost, isDisturbed }, fast, all) =>
    cost >= NOISY_FACTOR ** (isDisturbed && all.length > 2 ? 2 : 1) * fast,
};

const SUSPECT: Bar = {
  leastHostFactor: SUSPECT_HOST_FACTOR,
  isHostBehind: (own, _, usual) =>
    own.some((each) => each.isRepeated) && Math.min(...costsOf(own)) > SUSPECT_HOST_FACTOR * usual,
  // Between two ranks, a direction is all that its host sends, and is measured again as that.
  isDirectionBehind: (figure, fast, all) =>
    figure.isRepeated &&
    figure.cost > (all.length === 2 ? SUSPECT_HOST_FACTOR : SUSPECT_DIRECTION_FACTOR) * fast,
};

/** Each with its yardstick. */
function findOutliers(measure: Measure, figures: Figure[], bar: Bar): Map<Figure, string> {
  const shown = (cost: number): string => formatFigure(costOf(measure, cost));
  const fast = percentile(costsOf(figures), FAST_PERCENT);
  const usualCosts = new Map<Figure, number>();
  for (const [end, own] of linksByEnd(figures)) {
    // Whichever host is left out, the others' median is no faster, which spares most hosts the search.
    if (Math.min(...costsOf(own)) < bar.leastHostFactor * fast) continue;
    const host = own[0]?.hosts[own[0].ends.indexOf(end)] ?? '';
    const others = figures.filter(({ hosts }) => !hosts.includes(host));
    const usual = percentile(costsOf(others), 50);
    if (others.length > 0 && bar.isHostBehind(own, others, usual))
      for (const figure of own) usualCosts.set(figure, Math.min(usual, usualCosts.get(figure) ?? usual));
  }
  const outliers = new Map<Figure, string>();
  for (const figure of figures) {
    const usual = usualCosts.get(figure);
    if (usual !== undefined) outliers.set(figure, `where the other hosts have ${shown(usual)}`);
    else if (figure.isDirected && bar.isDirectionBehind(figure, fast, figures))
      outliers.set(figure, `where the fastest reach ${shown(fast)}`);
  }
  return outliers;
}
