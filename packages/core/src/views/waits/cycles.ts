import { remember } from '../../collections/memo.ts';
import { Graph } from '../../diagnosis/graph.ts';
import { isOpen } from '../../model/finding.ts';
import { someRank } from '../../model/rank-runs.ts';
import { RankSet } from '../../model/rank-set.ts';
import type { StepState } from '../../state/step-state.ts';
import type { Arrow } from './arrows.ts';

/**
 * Returns the cycle through a culprit that a rank is in, if any, as a number that its members share. It is found among the
 * ranks themselves, since folding them can close a cycle that they do not have.
 */
export function findCycles(
  step: StepState,
  arrows: ReadonlyMap<number, Arrow[] | undefined>,
  culprits: RankSet,
): (rank: number) => number | undefined {
  if (culprits.size === 0) return () => undefined;
  const nodes = new Map([...arrows.keys()].map((rank, node) => [rank, node]));
  const graph = new Graph(nodes.size);
  const shared = new Map<readonly number[], number>();
  const nodeOf = (to: readonly number[]): number =>
    remember(shared, to, () =>
      graph.add(
        'all',
        to.filter((rank) => nodes.has(rank)).map((rank) => nodes.get(rank) ?? 0),
      ),
    );
  [...arrows.values()].forEach((own = [], node) =>
    graph.set(
      node,
      'all',
      own.flatMap(({ to, isTransfer }) => (isTransfer || typeof to === 'string' ? [] : nodeOf(to))),
    ),
  );

  const components = graph.findComponents();
  const componentOf = (rank: number): number | undefined => components[nodes.get(rank) ?? -1];
  // Every cycle passes through one of the nodes between the ranks.
  const cycles = new Set<number | undefined>(components.subarray(nodes.size));
  const blamed = new Set(
    [...nodes.keys()]
      .filter((rank) => culprits.has(rank))
      .map(componentOf)
      .filter((each) => cycles.has(each)),
  );
  const tooLong = longCyclesOf(step, nodes);
  return (rank) => (tooLong.has(rank) ? -1 : blamed.has(componentOf(rank)) ? componentOf(rank) : undefined);
}

/** A cycle that leaves the sample cannot be followed here. Its finding says who is in it. */
function longCyclesOf({ findings, ranks }: StepState, sample: ReadonlyMap<number, unknown>): RankSet {
  const isMissed = (rank: number): boolean => rank < ranks.size && !sample.has(rank);
  const deadlocks = findings.filter((each) => isOpen(each) && each.kind === 'deadlock');
  return new RankSet(deadlocks.flatMap(({ culprits }) => (someRank(culprits, isMissed) ? culprits : [])));
}
