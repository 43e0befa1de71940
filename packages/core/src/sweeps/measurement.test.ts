import { expect, test } from 'vitest';
import { completeSpec } from '../bench/spec.ts';
import { BENCH_PLAN } from '../bench/state.ts';
import { completeLaunch, LAUNCH_PLAN } from '../launch/spec.ts';
import type { RunEvent } from '../model/events.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState } from '../state/run-state.ts';
import { tracksOf } from './history/tracks.ts';
import { cellOfTable, importedTablesOf } from './imported-file.ts';
import { measurementOf, tablesEvent } from './measurement.ts';
import { readTables, TableReader } from './tables/read-tables.ts';

const TABLE = '# OSU MPI Latency Test v7.5\n# Size Latency (us) Validation\n8 1.50 Pass\n';

function measure(kind: string, value: object, ...events: RunEvent[]) {
  const meta = { id: 'run001', name: '', command: [], directory: '', startedAt: 0, stallAfterMs: 1 };
  const run = createRunState(meta, 'operator');
  applyEvent(run, { type: 'attachment', attachment: { id: kind, kind, host: null, value } });
  for (const event of events) applyEvent(run, event);
  return measurementOf(run);
}

const ofCommand = (event: RunEvent, readsTables = true) =>
  measure(LAUNCH_PLAN, { spec: completeLaunch({ command: ['app'], readsTables }), host: 'a' }, event);

function printing(text: string): RunEvent {
  const reader = new TableReader();
  reader.write(text);
  return tablesEvent(reader, 0);
}

test('a built-in benchmark with no row has measured nothing', () => {
  const plan = { spec: completeSpec({ benchmark: 'latency' }), hosts: ['a'] };
  expect(measure(BENCH_PLAN, plan).problem).toEqual({
    kind: 'no-results',
    sentence: 'The benchmark ended, but measured no size.',
  });
  const job = { spec: completeLaunch({ benchmark: { benchmark: 'latency' }, slurm: {} }), host: 'a' };
  expect(measure(LAUNCH_PLAN, job).problem?.kind).toBe('no-results');
});

test.for([
  [
    TABLE + TABLE.replace('Latency Test', 'Bandwidth Test').replace(/^8.*/m, ''),
    'no-results',
    'header of bandwidth',
  ],
  [TABLE.replace('Pass', 'Fail'), null, 'found wrong data at 8 B'],
  [TABLE.repeat(1001), 'lost-results', 'more than 1,000 tables'],
] as const)('a command with a good table can still not pass: case %#', ([text, kind, words]) => {
  expect(ofCommand(printing(text)).problem).toEqual({ kind, sentence: expect.stringContaining(words) });
});

test('a row that cannot be read is noted', () => {
  expect(ofCommand(printing(`${TABLE}16 1,5\n`))).toMatchObject({
    problem: null,
    notes: ['In latency, line 4 has a decimal comma, and is left out.'],
  });
});

test('a command that need not measure has no problem with no table', () => {
  expect(ofCommand(printing(''), false)).toEqual({ tables: [], problem: null, notes: [] });
});

test("of an older agent's job, the end of the output counts only if it is all of it", () => {
  const ending = (end: number) => ofCommand({ type: 'output', output: { text: TABLE, end } });
  expect(ending(TABLE.length)).toMatchObject({ tables: [{ rows: [{ value: 1.5 }] }], problem: null });
  expect(ending(100_000).problem?.kind).toBe('lost-results');
});

const BANDWIDTH = '# OSU MPI Bandwidth Test v7.5\n# Size Bandwidth (MB/s)\n';
const imported = (text: string) => importedTablesOf(readTables(text)).map(cellOfTable);

test('a table of zeros fails its trial, and its imported cell', () => {
  const text = `${BANDWIDTH}8 0.00\n256 0.00\n`;
  const sentence = 'Every figure of bandwidth is 0, so it measured nothing.';
  expect(ofCommand(printing(TABLE + text)).problem).toEqual({ kind: 'no-results', sentence });
  expect(imported(text)).toMatchObject([{ trials: [{ outcome: 'failed', sentence }], series: [] }]);
});

test.for([
  `${BANDWIDTH}0 0.00\n`,
  `${BANDWIDTH}1 0.00\n1024 0.40\n`,
  '# Benchmarking Bcast\n# #processes = 1\n#bytes #repetitions t_avg[usec]\n4 1000 0.00\n',
])('zeros that a working benchmark prints pass: case %#', (text) => {
  expect(ofCommand(printing(text)).problem).toBeNull();
  expect(imported(text)).toMatchObject([{ trials: [] }]);
});

test('a rate that falls to 0.00 stays in its history, and one that never was more does not enter it', () => {
  const entries = ['3.00', '0.00'].map((rate, at) => ({
    run: `run${at}`,
    at,
    context: null,
    series: imported(`${BANDWIDTH}0 0.00\n1 0.00\n8 ${rate}\n1024 9.00\n`)[0].series,
  }));
  expect(
    tracksOf('cell', entries).map(({ sizeBytes, points }) => [
      sizeBytes,
      ...points.map(({ value }) => value),
    ]),
  ).toEqual([
    [8, 3, 0.005],
    [1024, 9, 9],
  ]);
});
