import {
  applyEvent,
  createRunState,
  currentDetail,
  HistoryRecorder,
  rankRows,
  readLog,
  type RankSummary,
} from '@rankwatch/core';
import { META, RankScript, stepInfo } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { HostReport } from './host-report.ts';

const RANKS = [0, 1, 2, 3, 4];

/** Five ranks of a step on one host, and what a hub makes of them. */
function start(size: number) {
  const [report, run] = [new HostReport(META, 'n0'), createRunState(META, 'ada')];
  let seq = 0;
  function deliver(): void {
    for (const event of readLog(report.run, seq)) applyEvent(run, event);
    ({ seq } = report.run);
  }
  report.putStep(stepInfo(size));
  deliver();
  const step = run.steps.get('0')!;

  /** Each rank completes as many calls a millisecond as its number, until it stops. */
  function sample(
    clockMs: number,
    stoppedAtMs: Record<number, number> = {},
    isWanted?: (rank: number) => boolean,
  ): void {
    const summaries = RANKS.map((rank): RankSummary => {
      const sinceMs = stoppedAtMs[rank] ?? clockMs;
      const { summary } = new RankScript(rank, size).recv(7, { site: 'a.c:1' });
      return { ...summary, sinceMs, ops: sinceMs, completed: rank * sinceMs };
    });
    report.putHost(clockMs);
    report.putSamples('0', { summaries, ...(isWanted && { isWanted }) });
    deliver();
  }
  const rows = () =>
    rankRows(step, RANKS).map(({ state, call, completedCalls }) => [state, call, completedCalls]);
  return { report, run, step, sample, rows };
}

const RUNNING = ['running', null, null];

test('of a large step, a rank is told whole if it has stopped or is on screen, and otherwise only runs', () => {
  const { report, sample, rows } = start(1000);
  sample(1000);
  expect(rows()).toEqual(RANKS.map(() => RUNNING));
  report.listed = new Map([['0', new Set([3])]]);
  sample(3000, { 1: 1000 }, (rank) => rank === 2);
  expect(rows()).toEqual([
    RUNNING,
    ['waiting', 'MPI_Recv', 1000],
    ['running', 'MPI_Recv', 6000],
    ['running', 'MPI_Recv', 9000],
    RUNNING,
  ]);
});

test('every rank of a small step is told whole', () => {
  const { sample, rows } = start(256);
  sample(1000);
  expect(rows()).toEqual(RANKS.map((rank) => ['running', 'MPI_Recv', rank * 1000]));
});

test('the rate of calls is exact while ranks stop running and start again', () => {
  const { step, sample } = start(1000);
  const recorder = new HistoryRecorder(step);
  const rates = [{}, {}, { 4: 2000 }, {}].map((stopped, turn) => {
    sample(1000 * (turn + 1), stopped);
    return recorder.next(1000).callsPerSecond;
  });
  expect(rates).toEqual([null, 10_000, 6000, 14_000]);
});

test('no tables describe a rank that runs', () => {
  const { run, step, sample } = start(1000);
  sample(1000);
  const details = [new RankScript(0, 1000).with({ ops: 0 }).detail];
  applyEvent(run, { type: 'samples', step: '0', host: 'n0', summaries: [], details, stacks: [] });
  expect(step.details.get(0)?.detail.ops).toBe(0);
  expect(currentDetail(step, 0)).toBeUndefined();
});

test.each([
  ['its run is lost', { type: 'contact', isLost: true }],
  ['its step has ended', { type: 'step', step: stepInfo(1000, { outcome: 'aborted' }) }],
  ['its next sample is missing', { type: 'host', host: 'n0', clockMs: 4000, silent: false, machine: null }],
] as const)('a rank that ran is unknown once %s', (_, event) => {
  const { run, sample, rows } = start(1000);
  sample(1000);
  applyEvent(run, event);
  expect(rows()).toEqual(RANKS.map(() => ['unknown', null, null]));
});
