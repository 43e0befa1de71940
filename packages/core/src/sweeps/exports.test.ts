import { expect, test } from 'vitest';
import { resultFormats } from './exports.ts';
import { failureRateOf, regressionSchema, type SweepResult, type Trial } from './results.ts';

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

const halved = regressionSchema.parse({
  cell: 'np=4',
  values: { np: '4' },
  table: 'bandwidth',
  unit: 'MB/s',
  sizes: [8],
  sizeBytes: 8,
  before: 200,
  after: 100,
  slowdown: 1,
  since: { run: 's0', at: 0 },
  changes: [],
  isInRun: false,
});

test("an axis may have a column's name, and what was imported says so", () => {
  const values = { table: 'latency', 'matrix.table': 'a', run: 'b' };
  const cells = result.cells.map((cell) => ({ ...cell, values, trials: [], failureRate: failureRateOf([]) }));
  expect(resultFormats.csv.write({ ...result, trigger: 'import', cells }).split('\r\n')).toEqual([
    'sweep,run,matrix.matrix.table,matrix.table,matrix.run,outcome,failures,trials,table,sizeBytes,value,unit,regression',
    'nightly,s1,latency,a,b,imported,0,0,latency,8,1.5,us,false',
    '',
  ]);
});

test('a passing cell has its measurements in JUnit, and a regression that the run lacks is a case and a line', () => {
  const cells = result.cells.map((cell) => ({ ...cell, trials: [trial('passed')] }));
  const slower = { ...result, cells, regressions: [halved] };
  const words = 'bandwidth is 50% lower at 8 B: 200 to 100 MB/s. Nothing that is recorded changed then.';
  expect(resultFormats.junit.write(slower).split('\n').slice(1, 4)).toEqual([
    '<testsuite name="nightly" tests="2" failures="1" errors="0" skipped="0" timestamp="1970-01-01T00:00:00">',
    '  <testcase classname="nightly" name="word==SUM(1,2)" time="0.5"><system-out>latency at 8 B: 1.5 us</system-out></testcase>',
    `  <testcase classname="nightly" name="np=4" time="0"><failure type="regression" message="${words}">${words}</failure></testcase>`,
  ]);
  expect(resultFormats.csv.write(slower).split('\r\n')[2]).toBe(
    'nightly,s1,,4,unmeasured,0,0,bandwidth,8,,MB/s,true',
  );
});
