import { defineConfig } from '@playwright/test';
import { chromiumOptions } from './browser/chromium.ts';

export default defineConfig({
  testDir: 'browser',
  // Waiting MPI ranks spin, so two jobs at once starve each other on a small machine.
  workers: 1,
  forbidOnly: true,
  reporter: [['list'], ['./browser/reporter.ts']],
  // Generous, because the browser shares its cores with those ranks. Only a failure waits this long.
  // Beside the system stage on two processors, a long test has taken two minutes. Each of its steps has its own limit.
  timeout: 240_000,
  expect: { timeout: 30_000 },
  use: {
    viewport: { width: 1440, height: 1000 },
    screenshot: 'only-on-failure',
    launchOptions: chromiumOptions(),
  },
});
