import { expect, test } from 'vitest';
import { Job } from '../testing/job.ts';
import { findingOf } from '../testing/sample-jobs.ts';
import { runView } from '../views/run-view.ts';
import { crossCheckRequest } from './cross-check.ts';
import { completeSpec } from './spec.ts';

function hostsFor(job: Job, culprits: number[], cited: number[] = []) {
  job
    .report()
    .apply({ type: 'finding', finding: findingOf(1, { culprits, evidence: [{ text: '', ranks: cited }] }) });
  return completeSpec(crossCheckRequest(runView(job.run))).hosts;
}

test("it takes the culprits' hosts, and two more to hold them against, those of the evidence first", () => {
  expect(hostsFor(new Job(16, 8), [13], [6])).toEqual(['n5', 'n6', 'n0']);
  expect(hostsFor(new Job(4), [1, 2])).toEqual(['n0']);
  expect(hostsFor(new Job(100, 100), [...Array(90).keys()])).toHaveLength(16);
});

test('with no finding there is nothing to check', () => {
  expect(crossCheckRequest(runView(new Job(2).report().run))).toBeUndefined();
});
