import { expect, test } from 'vitest';
import { createRunState } from '../state/run-state.ts';
import { ScriptedStep, META } from '../testing/scripted-step.ts';
import { deadlockedStep, findingOf } from '../testing/sample-steps.ts';
import { reportOf } from './report.ts';

test('an aborted run has every field that scripts depend on', () => {
  const job = deadlockedStep().apply({ type: 'ending', by: 'abort-on' }).end('aborted', 124);
  expect(JSON.parse(JSON.stringify(reportOf(job.run)))).toMatchObject({
    schemaVersion: 1,
    outcome: 'aborted',
    exitCode: 124,
    endedBy: 'abort-on',
    worldSize: 3,
    watchedRanks: 3,
    findings: [
      {
        kind: 'deadlock',
        layer: 'application',
        certainty: 'proven',
        status: 'open',
        culprits: [0, 1],
        waiting: [2],
        summary: expect.any(String),
        evidence: expect.any(Array),
        nextStep: expect.any(String),
      },
    ],
  });
});

test('a clean run has a report too', () => {
  expect(reportOf(new ScriptedStep(2).report().end('finished').run)).toMatchObject({
    outcome: 'finished',
    exitCode: 0,
    findings: [],
  });
});

test('a run that has not ended reads as if it were killed now', () => {
  expect(reportOf(createRunState(META, 'ada'))).toMatchObject({
    outcome: 'aborted',
    exitCode: null,
    worldSize: 0,
  });
});

test('ranks that are unwatched or were never seen do not count as watched', () => {
  const job = new ScriptedStep(3);
  job.rank(0).is('unwatched');
  job.rank(1).is('unknown');
  expect(reportOf(job.report().run)).toMatchObject({ worldSize: 3, watchedRanks: 1 });
});

test('open findings come first', () => {
  const job = new ScriptedStep(1).putFinding(findingOf(1, { status: 'withdrawn' })).putFinding(findingOf(2));
  expect(reportOf(job.run).findings.map(({ id }) => id)).toEqual([2, 1]);
});
