import { groupBy } from '../../collections/memo.ts';
import type { Context, Regression } from '../results.ts';
import { levelsOf, type Company } from './levels.ts';
import { LEAST_STEP, type Stretch } from './steps.ts';
import { slownessOf, type Track } from './tracks.ts';

/** One for each table of a cell that has a size slower than it has been. */
export function regressionsOf(tracks: readonly Track[], company: Company): Regression[] {
  const levels = levelsOf(tracks, company);
  const slower = tracks.flatMap((track, index) => regressionOf(track, levels[index] ?? []) ?? []);
  return [...groupBy(slower, ({ cell, table }) => `${cell} ${table}`).values()].flatMap((alike) => {
    const [worst] = alike.toSorted((a, b) => b.slowdown - a.slowdown);
    return worst ? { ...worst, sizes: alike.map(({ sizeBytes }) => sizeBytes) } : [];
  });
}

function regressionOf(track: Track, levels: readonly Stretch[]): Regression | undefined {
  const { cell, table, unit, sizeBytes, points } = track;
  const after = levels.at(-1)?.level ?? 0;
  const stepFrom = (level: number): number => slownessOf(after, unit) - slownessOf(level, unit);
  const faster = levels.findLastIndex(({ level }) => stepFrom(level) >= LEAST_STEP);
  const [before, from] = [levels[faster]?.level, levels[faster + 1]?.from ?? 0];
  const first = points[from];
  if (before === undefined || !first) return undefined;
  const changes = changesBetween(points[from - 1]?.context ?? null, first.context);
  return {
    cell,
    table,
    unit,
    sizes: [sizeBytes],
    sizeBytes,
    before,
    after,
    slowdown: Math.expm1(stepFrom(before)),
    since: { run: first.run, at: first.at },
    changes,
  };
}

const CONTEXT_FIELDS = ['hardware', 'library', 'kernel', 'drivers', 'firmware', 'settings', 'hosts'] as const;

/** As `library: Open MPI v4.1.4 → Open MPI v5.0.1`. */
export function changesBetween(before: Context | null, after: Context | null): string[] {
  return CONTEXT_FIELDS.flatMap((field) => {
    if (!before || !after || before[field] === after[field]) return [];
    const only = (one: string, other: string): string =>
      one
        .split('; ')
        .filter((part) => !other.split('; ').includes(part))
        .join('; ') || 'none';
    return `${field}: ${only(before[field], after[field])} → ${only(after[field], before[field])}`;
  });
}
