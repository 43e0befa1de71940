/** Notes each test's time and failure for the summary of scripts/test. */
import { noteTestResult } from './test-results.js';

/** @type {import('vitest/node').Reporter} */
export const resultReporter = {
  onTestCaseResult(test) {
    const { state, errors } = test.result();
    if (state === 'skipped') return;
    const name = `${test.module.relativeModuleId} > ${test.fullName}`;
    noteTestResult(name, test.diagnostic()?.duration ?? 0, errors?.[0]?.message);
  },

  onTestRunEnd(modules, unhandledErrors) {
    /** @type {(name: string, errors: readonly { message: string }[]) => void} */
    const noteFailure = (name, [error]) => {
      if (error) noteTestResult(name, 0, error.message);
    };
    for (const module of modules) {
      noteFailure(module.relativeModuleId, module.errors());
      for (const suite of module.children.allSuites()) noteFailure(suite.fullName, suite.errors());
    }
    noteFailure('outside any test', unhandledErrors);
  },
};
