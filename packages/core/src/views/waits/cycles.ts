import { remember } from '../../collections/memo.ts';
import { Graph } from '../../diagnosis/graph.ts';
import type { RankSet } from '../../model/rank-set.ts';
import type { Arrow } from './arrows.ts';

/**
 * Returns the cycle through a culprit that a rank is in, if any, as a number that its members share. It is found among the
 * ranks themselves, since folding them can close a cycle that they do not have.
 */
export function findCycles(
  arrows: (Arrow[] | undefined)[],
  culprits: RankSet,
): (rank: number) => number | undefined {
  if (culprits.size === 0) return () => undefined;
  const graph = new Graph(arrows.length);
  const shared = new Map<readonly number[], number>();
  const nodeOf = (to: readonly number[]): number =>
    remember(shared, to, () =>
      graph.add(
        'all',
        to.filter((rank) => rank < arrows.length),
      ),
    );
  arrows.forEach((own = [], rank) =>
    graph.set(
      rank,
      'all',
      own.flatMap(({ to, isTransfer }) => (isTransfer || typeof to === 'string' ? [] : nodeOf(to))),
    ),
  );

  const components = graph.findComponents();
  // Every cycle passes through one of the nodes between the ranks.
  const cycles = new Set<number | undefined>(components.subarray(arrows.length));
  const blamed = new Set([...culprits].map((rank) => components[rank]).filter((each) => cycles.has(each)));
  return (rank) => (rank < arrows.length && blamed.has(components[rank]) ? components[rank] : undefined);
}
