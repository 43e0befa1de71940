import { expect, test } from 'vitest';
import { resultFormats } from './exports.ts';
import { failureRateOf, type SweepResult, type Trial } from './results.ts';

const trial = (outcome: Trial['outcome']): Trial => ({
  run: 'r',
  outcome,
  sentence: 'in <MPI_Recv> & "more"',
  kind: null,
  layer: null,
  durationMs: 500,
});
const trials = [trial('passed'), trial('hung')];
const result = {
  sweep: 'nightly',
  id: 's1',
  startedAt: 0,
  regressions: [],
  cells: [
    {
      name: 'word==SUM(1,2)',
      values: { word: '=SUM(1,2)' },
      trials,
      failureRate: failureRateOf(trials),
      series: [{ table: 'latency', unit: 'us', rows: [{ sizeBytes: 8, value: 1.5, values: [1.5] }] }],
      context: null,
      narrowing: null,
    },
  ],
} as unknown as SweepResult;

test('a formula stays text in CSV, and markup in JUnit', () => {
  expect(resultFormats.csv.write(result).split('\r\n')[1]).toBe(
    `nightly,s1,"'=SUM(1,2)",flaky,1,2,latency,8,1.5,us,false`,
  );
  expect(resultFormats.junit.write(result)).toContain('message="in &#60;MPI_Recv&#62; &#38; &#34;more&#34;"');
});

test("a failure rate has Wilson's interval", () => {
  const ten = Array.from({ length: 10 }, (_, index) => trial(index < 2 ? 'failed' : 'passed'));
  expect(failureRateOf(ten)).toEqual({
    failures: 2,
    trials: 10,
    low: expect.closeTo(0.0567, 3),
    high: expect.closeTo(0.5098, 3),
  });
});
