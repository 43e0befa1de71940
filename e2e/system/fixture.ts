import { test as base } from 'vitest';
import { holdJobsToOneShare } from '../support/fair-share.ts';
import { Sandbox } from '../support/sandbox.ts';

export const test = base.extend<{ sandbox: Sandbox }>({
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
  sandbox: async ({}, use) => {
    const sandbox = new Sandbox();
    const release = holdJobsToOneShare(sandbox);
    await use(sandbox);
    release();
    sandbox.close();
  },
});
