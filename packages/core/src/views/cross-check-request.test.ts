import { expect, test } from 'vitest';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { findingOf } from '../testing/sample-steps.ts';
import { runPageView } from './run-page-view.ts';
import { crossCheckRequest } from './cross-check-request.ts';
import { completeSpec } from '../bench/spec.ts';

function hostsFor(job: ScriptedStep, culprits: number[], cited: number[] = []) {
  job.report().putFinding(findingOf(1, { culprits, evidence: [{ text: '', ranks: cited }] }));
  return completeSpec(crossCheckRequest(runPageView(job.step))).hosts;
}

test("it takes the culprits' hosts, and two more to hold them against, those of the evidence first", () => {
  expect(hostsFor(new ScriptedStep(16, 8), [13], [6])).toEqual(['n5', 'n6', 'n0']);
  expect(hostsFor(new ScriptedStep(4), [1, 2])).toEqual(['n0']);
  expect(hostsFor(new ScriptedStep(100, 100), [...Array(90).keys()])).toHaveLength(16);
});

test('with no finding there is nothing to check', () => {
  expect(crossCheckRequest(runPageView(new ScriptedStep(2).report().step))).toBeUndefined();
});
