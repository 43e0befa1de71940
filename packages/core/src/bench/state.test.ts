import { expect, test } from 'vitest';
import { readRecording, writeRecording } from '../log/recording.ts';
import { applyEvent } from '../state/reducer.ts';
import { createRunState } from '../state/run-state.ts';
import { benchResult } from '../views/bench-result.ts';
import { verdictOf } from '../views/verdict.ts';
import { benchEndOf } from './end.ts';
import { emptyBatch } from './results.ts';
import { completeSpec } from './spec.ts';
import { BENCH_ENDED, BENCH_PLAN, BENCH_RESULTS, benchOf } from './state.ts';

const ROW = {
  sizeBytes: 8,
  value: 2,
  best: 1,
  p50: 2,
  p90: 3,
  p99: 3,
  worst: 3,
  iterations: 9,
  validated: false,
};

function start(request: object) {
  const meta = { id: 'run001', name: '', command: [], directory: '', startedAt: 0, stallAfterMs: 1 };
  const run = createRunState(meta, 'operator');
  const attach = (kind: string, host: string | null, value: unknown) =>
    applyEvent(run, { type: 'attachment', attachment: { id: String(run.seq), kind, host, value } });
  attach(BENCH_PLAN, null, { spec: completeSpec({ sizes: [8], ...request }), hosts: ['a', 'b'] });
  const tell = (batch: object) => attach(BENCH_RESULTS, 'a', { ...emptyBatch(), ...batch });
  function end(host: string) {
    attach(BENCH_ENDED, host, null);
    const ended = benchEndOf(run, 5);
    if (ended) applyEvent(run, { type: 'ended', end: ended });
  }
  return { run, tell, end };
}

test('it ends when its last host does, and a recording keeps all of it', () => {
  const { run, tell, end } = start({ benchmark: 'latency' });
  tell({ rows: [ROW] });
  ['a', 'a', 'stranger'].forEach(end);
  expect(run.end).toBeNull();
  end('b');
  expect(run.end).toEqual({ outcome: 'finished', exitCode: 0, endedAt: 5 });

  const copy = readRecording(writeRecording(run));
  expect(benchResult(copy, benchOf(copy)!)).toEqual(benchResult(run, benchOf(run)!));
});

test('ranks that end with rows missing have not finished', () => {
  const { run, end } = start({ benchmark: 'latency' });
  ['a', 'b'].forEach(end);
  expect(verdictOf(run).tone).toBe('failed');
});

test('a death is blamed before the errors that it caused, whichever came first', () => {
  const { run, tell } = start({ benchmark: 'latency' });
  tell({ failures: [{ rank: 0, peer: 1, died: false, message: 'rank 1 has gone' }] });
  tell({ failures: [{ rank: 1, peer: null, died: true, message: 'was killed by SIGKILL' }] });
  expect(verdictOf(run)).toEqual({ tone: 'failed', sentence: 'Rank 1 on b was killed by SIGKILL.' });
});

test('a pair has failed if either end says so', () => {
  const { run, tell } = start({ benchmark: 'pairs' });
  const pair = { from: 0, to: 1, reachable: true, latencyUs: null, bandwidthMBps: null };
  tell({
    pairs: [
      { ...pair, error: 'byte 3 is wrong' },
      { ...pair, latencyUs: 2, error: null },
    ],
  });
  expect(benchResult(run, benchOf(run)!)).toMatchObject({
    rows: [],
    pairs: [{ latencyUs: 2, error: 'byte 3 is wrong' }],
  });
});

test("a pair's latest figures stand, in whatever order its reports come", () => {
  const { run, tell } = start({ benchmark: 'pairs' });
  const first = {
    from: 0,
    to: 1,
    reachable: true,
    latencyUs: 352,
    bandwidthMBps: 90,
    measurements: 1,
    error: null,
  };
  const again = { ...first, latencyUs: 11, measurements: 2 };
  const fromReceiver = {
    ...first,
    latencyUs: null,
    bandwidthMBps: null,
    measurements: 3,
    error: 'byte 3 is wrong',
  };
  tell({ pairs: [first, again, first] });
  expect(benchResult(run, benchOf(run)!)).toMatchObject({ pairs: [again], rows: [{ value: 11 }] });

  tell({ pairs: [fromReceiver] });
  expect(benchResult(run, benchOf(run)!).pairs).toEqual([{ ...again, error: 'byte 3 is wrong' }]);
});

test('a result that the run cannot have is passed over, and the benchmark then fails for lack of it', () => {
  const { run, tell, end } = start({ benchmark: 'latency' });
  tell({ rows: [{ ...ROW, sizeBytes: 9 }] });
  ['a', 'b'].forEach(end);
  expect(benchResult(run, benchOf(run)!)).toMatchObject({ rows: [], outcome: 'failed' });
});
