import { test as base } from 'vitest';
import { Cluster, clusterTools, nodes, slurmTools } from '../support/cluster.ts';
import { requireRoot, requireTools } from '../support/tools.ts';

interface Fixtures {
  nodeCount: number;
  /** The test's own, which it may break, and on which it sees only its own processes and jobs. */
  cluster: Cluster;
  slurm: Cluster;
  /** One for all tests of a file that ask for it, at once. They must change nothing on it but files of their own. */
  sharedCluster: Cluster;
  sharedSlurm: Cluster;
  /** A file's fixture cannot skip a test, so it starts nothing until a test has found its tools. */
  startShared: () => Promise<Cluster>;
}

export const test = base.extend<Fixtures>({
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
    await cluster.startSlurm();
    await use(cluster);
  },
  startShared: [
    // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      let started: Promise<Cluster> | undefined;
      await use(() => (started ??= Cluster.start()));
      await (await started)?.close();
    },
    { scope: 'file' },
  ],
  sharedCluster: async ({ startShared, skip }, use) => {
    requireRoot(skip);
    requireTools(skip, ...clusterTools);
    await use(await startShared());
  },
  sharedSlurm: async ({ sharedCluster, skip }, use) => {
    requireTools(skip, ...slurmTools);
    await sharedCluster.startSlurm();
    await use(sharedCluster);
  },
});
