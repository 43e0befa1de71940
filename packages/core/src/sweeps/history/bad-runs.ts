/**
 * Finds the runs in which many series were slow at once, and did not stay so: a bad night. Each series would take
 * such a run for evidence of its own, and among a hundred some would be convinced.
 */
import { median, percentile } from '../../statistics/summary.ts';
import { noiseOf, type Noise } from './noise.ts';

const WINDOW = 5;
const TIMES_NOISE = 3.5;

/** Oldest first: how much slower than usual each run was, as a logarithm. */
export type Offsets = { run: string; at: number; offset: number }[];

/** For each run, the lower quartile, which a spike in one series and a step in another do not move. */
export function joinOffsets(all: readonly Offsets[]): Offsets {
  const runs = new Map<string, { run: string; at: number; some: number[] }>();
  for (const offsets of all)
    for (const { run, at, offset } of offsets) {
      const known = runs.get(run);
      if (known) known.some.push(offset);
      else runs.set(run, { run, at, some: [offset] });
    }
  return [...runs.values()]
    .map(({ run, at, some }) => ({ run, at, offset: percentile(some, 25) }))
    .toSorted((a, b) => a.at - b.at);
}

const valuesOf = (offsets: Offsets): number[] => offsets.map(({ offset }) => offset);
export const noiseOfOffsets = (offsets: Offsets): Noise => noiseOf(valuesOf(offsets));

/** What a group of series has in common. */
export interface Common {
  offsets: ReadonlyMap<string, number>;
  /** A short history can look steadier than its series allow. */
  leastVariance: number;
}

export const commonOf = (all: readonly Offsets[]): Common => ({
  offsets: new Map(all.length < 2 ? [] : joinOffsets(all).map(({ run, offset }) => [run, offset])),
  // A quartile varies twice as much as a mean.
  leastVariance: (2 * median(all.map((offsets) => noiseOfOffsets(offsets).variance))) / all.length,
});

/**
 * Among the runs of one series, since runs that measured other things say nothing of whether it stayed slow. A step makes
 * no run bad once it has lasted for three, being then in most of the five around each.
 */
export function badRunsAmong(runs: readonly string[], { offsets, leastVariance }: Common): string[] {
  if (offsets.size === 0) return [];
  const values = runs.map((run) => offsets.get(run) ?? 0);
  const reach = TIMES_NOISE * Math.sqrt(Math.max(noiseOf(values).variance, leastVariance));
  return runs.filter((_, index) => {
    const from = Math.max(0, Math.min(index - (WINDOW >> 1), values.length - WINDOW));
    return (values[index] ?? 0) - median(values.slice(from, from + WINDOW)) > reach;
  });
}
