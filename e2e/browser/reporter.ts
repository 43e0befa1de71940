/** Notes each test's time and failure for the summary of scripts/test. */
import { stripVTControlCharacters } from 'node:util';
import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import { noteTestResult } from '../../scripts/lib/check/test-results.js';

export default class ResultReporter implements Reporter {
  onTestEnd(test: TestCase, { status, duration, error }: TestResult): void {
    if (status === 'skipped') return;
    const name = `e2e/browser/${test.titlePath().filter(Boolean).join(' > ')}`;
    noteTestResult(name, duration, error && stripVTControlCharacters(error.message ?? status));
  }

  printsToStdio(): boolean {
    return false;
  }
}
