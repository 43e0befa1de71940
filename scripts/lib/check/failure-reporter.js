/** Notes each failed test for the summary of scripts/test, which would otherwise be thousands of lines from it. */
import { appendFileSync } from 'node:fs';

/** @type {import('vitest/node').Reporter} */
export const failureReporter = {
  onTestRunEnd(modules, unhandledErrors) {
    const file = process.env.RANKWATCH_TEST_FAILURES;
    if (!file) return;
    /** @type {(name: string, errors: readonly { message: string }[]) => void} */
    const note = (name, [error]) => {
      if (error) appendFileSync(file, `  ${name}: ${error.message.replaceAll(/\s+/g, ' ').slice(0, 400)}\n`);
    };
    for (const module of modules) {
      note(module.relativeModuleId, module.errors());
      for (const suite of module.children.allSuites()) note(suite.fullName, suite.errors());
      for (const test of module.children.allTests('failed')) note(test.fullName, test.result().errors ?? []);
    }
    note('outside any test', unhandledErrors);
  },
};
