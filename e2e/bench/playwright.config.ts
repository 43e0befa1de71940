import { defineConfig } from '@playwright/test';
import { chromiumOptions } from '../browser/chromium.ts';
import tests from '../playwright.config.ts';

export default defineConfig(tests, {
  testDir: '.',
  testMatch: '*.bench.ts',
  outputDir: '../test-results',
  reporter: 'list',
  timeout: 0,
  use: { launchOptions: chromiumOptions({ isWhole: true }) },
  expect: { timeout: 120_000 },
});
