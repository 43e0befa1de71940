import { defineConfig } from 'vitest/config';
import { testsAtOnce } from './scripts/lib/check/at-once.js';
import { resultReporter } from './scripts/lib/check/vitest-reporter.js';

const MINUTE_MS = 60_000;
const CONCURRENT_RUNNER = './e2e/support/concurrent-runner.ts';

export default defineConfig({
  test: {
    // The default reporter counts skipped tests; this one names them, with the reason.
    reporters: ['verbose', resultReporter],
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{apps,packages}/*/src/**/*.test.{ts,tsx}', 'scripts/**/*.test.ts'],
          maxWorkers: '100%',
          // Loading core and the hub anew for each file would take about as long as all the tests.
          isolate: false,
          testTimeout: 20_000,
        },
      },
      {
        test: {
          name: 'system',
          include: ['e2e/system/**/*.test.ts'],
          // Files take turns, so that a test that is `alone` in its file is alone altogether.
          fileParallelism: false,
          // Loading core anew would take about a second for each file.
          isolate: false,
          runner: CONCURRENT_RUNNER,
          maxConcurrency: testsAtOnce(),
          testTimeout: 2 * MINUTE_MS,
          hookTimeout: 2 * MINUTE_MS,
        },
      },
      {
        test: {
          name: 'cluster',
          include: ['e2e/cluster/**/*.test.ts'],
          fileParallelism: false,
          runner: CONCURRENT_RUNNER,
          // With an agent on each host, such a test is more work than a system test.
          maxConcurrency: Math.ceil((testsAtOnce() * 3) / 4),
          testTimeout: 2 * MINUTE_MS,
          hookTimeout: 2 * MINUTE_MS,
        },
      },
      {
        test: {
          name: 'rdma',
          include: ['e2e/rdma/**/*.test.ts'],
          // The guest's processors are emulated, and its kernel is fetched once.
          testTimeout: 10 * MINUTE_MS,
          hookTimeout: 15 * MINUTE_MS,
        },
      },
      {
        test: {
          name: 'install',
          include: ['e2e/install/**/*.test.ts'],
          fileParallelism: false,
          // An install from git downloads every package and builds from nothing.
          testTimeout: 10 * MINUTE_MS,
          hookTimeout: 10 * MINUTE_MS,
        },
      },
    ],
  },
});
