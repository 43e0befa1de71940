import { test as base } from 'vitest';
import { Cluster, clusterTools, slurmTools } from '../support/cluster.ts';
import { requireRoot, requireTools } from '../support/tools.ts';

export const test = base.extend<{ cluster: Cluster; slurm: Cluster }>({
  cluster: async ({ skip }, use) => {
    requireRoot(skip);
    requireTools(skip, ...clusterTools);
    const cluster = await Cluster.start();
    await use(cluster);
    await cluster.close();
  },
  slurm: async ({ cluster, skip }, use) => {
    requireTools(skip, ...slurmTools);
    cluster.startSlurm();
    await use(cluster);
  },
});
