import { clusterTools, slurmTools } from '../support/cluster.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import { Site, type SiteOptions } from '../support/site.ts';
import { requireRoot, requireTools } from '../support/tools.ts';
import { test as base } from 'vitest';

interface Fixtures {
  /** One for all tests of a file, at once. Each job has its own /tmp and /dev/shm. */
  site: Site;
  /** A file's fixture cannot skip a test, so it starts nothing until a test has found its tools. */
  startShared: () => Promise<Site>;
  /** The test's own, which it may break. */
  startSite: (options: SiteOptions) => Promise<Site>;
}

function requireSite(skip: (reason: string) => unknown): void {
  requireRoot(skip);
  requireTools(skip, ...clusterTools, ...slurmTools, ...mpich.tools, ...openMpi.tools, 'pgrep');
}

export const test = base.extend<Fixtures>({
  startShared: [
    // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const slurm = ['JobContainerType=job_container/tmpfs', 'PrologFlags=Contain'];
      let started: Promise<Site> | undefined;
      await use(
        () => (started ??= Site.start({ config: '{site: {stall-after: 3s}, libraries: "ocean::*"}', slurm })),
      );
      await (await started)?.cluster.close();
    },
    { scope: 'file' },
  ],
  site: async ({ startShared, skip }, use) => {
    requireSite(skip);
    await use(await startShared());
  },
  startSite: async ({ skip }, use) => {
    requireSite(skip);
    let site: Site | undefined;
    await use(async (options) => (site = await Site.start(options)));
    await site?.cluster.close();
  },
});
