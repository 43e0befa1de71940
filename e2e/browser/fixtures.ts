import { test as base, expect } from '@playwright/test';
import type { Command } from '../support/command.ts';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import { Sandbox, type RunningHub } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';

export { expect };

interface Fixtures {
  sandbox: Sandbox;
  /** The built product's `rankwatch up`, on a free port with an empty store. */
  hub: RunningHub;
  /** Compiles a program of e2e/cases, and starts it under `rankwatch watch`. */
  watchCase: (file: string, ranks: number, options?: { watch?: string[]; launcher?: string[] }) => Command;
}

export const test = base.extend<Fixtures>({
  async sandbox({}, provide) {
    const sandbox = new Sandbox();
    await provide(sandbox);
    sandbox.close();
  },

  async hub({ sandbox }, provide) {
    await provide(await sandbox.up());
  },

  async watchCase({ sandbox }, provide, testInfo) {
    requireTools((reason) => testInfo.skip(true, reason), ...openMpi.tools);
    const watches: Command[] = [];
    await provide((file, ranks, { watch = [], launcher = [] } = {}) => {
      const command = sandbox.startWatch(
        launch(openMpi, ranks, ...launcher, compileCase(openMpi, file, sandbox.folder)),
        watch,
      );
      watches.push(command);
      return command;
    });
    // Shown when the test fails: the page cannot say why a run did not start.
    for (const command of watches) await testInfo.attach('stderr of watch', { body: command.stderr });
  },

  // Every test also fails on an uncaught error, on a request to another host, or on anything that the hub's security policy blocks.
  async page({ page }, provide) {
    const problems: string[] = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('request', (request) => {
      if (!/^(blob:)?https?:\/\/(127\.0\.0\.1|localhost):/.test(request.url())) problems.push(request.url());
    });
    page.on('console', (message) => {
      if (/Content Security Policy|default-src/.test(message.text())) problems.push(message.text());
    });
    await provide(page);
    expect(problems).toEqual([]);
  },
});
