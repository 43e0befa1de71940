import { test as base } from 'vitest';
import { Cluster, clusterTools, nodes, slurmTools } from '../support/cluster.ts';
import { requireRoot, requireTools } from '../support/tools.ts';

export const test = base.extend<{ nodeCount: number; cluster: Cluster; slurm: Cluster }>({
  nodeCount: nodes.length,
  cluster: async ({ skip, nodeCount }, use) => {
    requireRoot(skip);
    requireTools(skip, ...clusterTools);
    const cluster = await Cluster.start(nodeCount);
    await use(cluster);
    await cluster.close();
  },
  slurm: async ({ cluster, skip }, use) => {
    requireTools(skip, ...slurmTools);
    cluster.startSlurm();
    await use(cluster);
  },
});
