import { remember } from '../../collections/memo.ts';
import { findComponents } from '../../diagnosis/graph.ts';
import type { Arrow } from './arrows.ts';

interface Node {
  until: 'all';
  edges: Node[];
}

/**
 * Returns the cycle through a culprit that a rank is in, if any, as a value that its members share. It is found among the
 * ranks themselves, since folding them can close a cycle that they do not have.
 */
export function findCycles(
  arrows: (Arrow[] | undefined)[],
  culprits: Set<number>,
): (rank: number) => object | undefined {
  if (culprits.size === 0) return () => undefined;
  const ranks = arrows.map((): Node => ({ until: 'all', edges: [] }));
  const shared = new Map<readonly number[], Node>();
  const nodeOf = (to: readonly number[]): Node =>
    remember(shared, to, () => ({ until: 'all', edges: to.flatMap((rank) => ranks[rank] ?? []) }));
  ranks.forEach((node, rank) => {
    node.edges = (arrows[rank] ?? []).flatMap(({ to, isTransfer }) =>
      isTransfer || typeof to === 'string' ? [] : nodeOf(to),
    );
  });

  const components = findComponents(new Set([...ranks, ...shared.values()]));
  const componentOf = (rank: number): Set<Node> | undefined => ranks[rank] && components.get(ranks[rank]);
  const blamed = new Set([...culprits].map(componentOf).filter((component) => (component?.size ?? 0) > 1));
  return (rank) => (blamed.has(componentOf(rank)) ? componentOf(rank) : undefined);
}
