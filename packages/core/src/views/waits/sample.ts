import type { RankRuns } from '../../model/rank-runs.ts';
import type { RankSet } from '../../model/rank-set.ts';
import type { StepState } from '../../state/step-state.ts';
import type { AlikeRanks } from '../alike-ranks.ts';

/** A step up to this size has all its arrows followed. */
const WHOLE_UP_TO = 4096;
const MOST = { culprits: 1024, withTables: 1024, groups: 32, ofEachGroup: 32 };

/** Evenly, from the first to the last. */
function spreadOver(runs: RankRuns, count: number, wanted: number): number[] {
  const ranks: number[] = [];
  const [step, most] = [Math.max(1, (count - 1) / (wanted - 1)), Math.min(count, wanted)];
  let passed = 0;
  for (const [first, length, stride] of runs) {
    const next = (): number => Math.round(ranks.length * step) - passed;
    while (ranks.length < most && next() < length) ranks.push(first + next() * stride);
    passed += length;
  }
  return ranks;
}

/**
 * The ranks whose waits are drawn, in order. Of a large step those are the culprits, the ranks with whole tables, which are the
 * odd ones and their peers, and some of each group.
 */
export function sampleRanks(step: StepState, culprits: RankSet, groupsOf: () => AlikeRanks[]): number[] {
  if (step.ranks.size <= WHOLE_UP_TO) return [...Array(step.ranks.size).keys()];
  const groups = groupsOf()
    .toSorted((a, b) => b.count - a.count)
    .slice(0, MOST.groups);
  const ranks = new Set([
    ...culprits.slice(0, MOST.culprits),
    ...[...step.details.keys()].slice(0, MOST.withTables),
    ...groups.flatMap(({ runs, count }) => spreadOver(runs, count, MOST.ofEachGroup)),
  ]);
  return [...ranks].filter((rank) => rank < step.ranks.size).toSorted((a, b) => a - b);
}
