import { defineConfig } from 'vitest/config';
import { failureReporter } from './scripts/lib/check/failure-reporter.js';

const MINUTE_MS = 60_000;

export default defineConfig({
  test: {
    // The default reporter counts skipped tests; this one names them, with the reason.
    reporters: ['verbose', failureReporter],
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{apps,packages}/*/src/**/*.test.{ts,tsx}', 'scripts/**/*.test.ts'],
          maxWorkers: '100%',
          testTimeout: 20_000,
        },
      },
      {
        test: {
          name: 'system',
          include: ['e2e/system/**/*.test.ts'],
          // Waiting MPI ranks spin, so more than two jobs at once starve each other on a small machine.
          fileParallelism: false,
          maxConcurrency: 2,
          testTimeout: 2 * MINUTE_MS,
          hookTimeout: 2 * MINUTE_MS,
        },
      },
      {
        test: {
          name: 'cluster',
          include: ['e2e/cluster/**/*.test.ts'],
          maxConcurrency: 2,
          fileParallelism: false,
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
