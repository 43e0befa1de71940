import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRecording, writeRecording } from '../log/recording.ts';
import { limits } from '../model/limits.ts';
import type { StepState } from '../state/step-state.ts';
import { eventOf } from '../testing/fabric.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { rankRows, rankView } from '../views/rank-view.ts';
import { runView } from '../views/run-view.ts';
import { timelineView } from '../views/timeline-view.ts';
import { waitView } from '../views/waits/wait-view.ts';
import { HistoryRecorder } from './recorder.ts';
import { stepAt } from './replay.ts';

/** What a page shows of a moment. */
function shownOf(step: StepState) {
  const rows = rankRows(step, [...Array(step.ranks.size).keys()]).map(({ rank, host, state, ...rest }) =>
    state === 'running' || state === 'unknown'
      ? { rank, host, state, call: rest.call, site: rest.site, tag: rest.tag }
      : { rank, host, state, ...rest, completedCalls: null },
  );
  return { rows, findings: step.findings, verdict: runView(step).verdict, states: runView(step).states };
}

const moveAll = (job: ScriptedStep) => job.ranks.forEach((rank) => rank.movesOn(job.clockMs + 1000));

const moves: ((job: ScriptedStep, value: number) => unknown)[] = [
  (job, value) =>
    job
      .rank(value % 4)
      .movesOn(job.clockMs)
      .recv((value >> 2) % 4, { tag: value % 3 }),
  (job, value) => job.rank(value % 4).movesOn(job.clockMs + 1000),
  (job, value) =>
    job
      .rank(value % 4)
      .movesOn(job.clockMs + 1000)
      .recv((value >> 2) % 4, { tag: value % 3 }),
  (job, value) => job.rank(value % 4).is('stopped'),
  (job) => job.confirm().reconcile(),
  () => {},
];

test('every entry that is kept shows what the run showed then, also from a recording', () => {
  const script = fc.array(fc.tuple(fc.constantFrom(...moves), fc.nat(99)), {
    minLength: 300,
    maxLength: 400,
    size: 'max',
  });
  fc.assert(
    fc.property(script, (turns) => {
      const job = new ScriptedStep(4, 2);
      const shown = new Map<number, unknown>();
      for (const [move, value] of turns) {
        move(job, value);
        if (value % 17 === 0 && job.step.run.hosts.length > 0) job.silence('n1').advance(1000, ['n0']);
        else job.advance();
        shown.set(job.clockMs, shownOf(job.step));
      }
      const recorded = readRecording(writeRecording(job.run)).steps.get('0')!;
      expect(recorded.history.length).toBeLessThanOrEqual(limits.historyEntries);
      for (const { atMs } of recorded.history)
        expect(shownOf(stepAt(recorded, atMs + 999))).toEqual(shown.get(atMs));
    }),
    { seed: 1, numRuns: 5, endOnFailure: true },
  );
});

test('a long run keeps its start, the moment that it stuck, and its last minute', () => {
  const job = new ScriptedStep(2);
  for (let second = 1; second <= 3000; second++) {
    if (second < 500) moveAll(job);
    if (second === 500) {
      job.ranks.forEach((script, rank) => script.recv(1 - rank));
      job.confirm().reconcile();
    }
    job.advance();
  }
  const times = job.step.history.map(({ atMs }) => atMs);
  expect([times.length, times[0]]).toEqual([limits.historyEntries, 1000]);
  expect(times.filter((ms) => ms > 2_940_000).length).toBeGreaterThan(25);
  expect(timelineView(job.step).findings).toMatchObject([
    { kind: 'deadlock', fromMs: 500_000, untilMs: null },
  ]);
  expect(runView(stepAt(job.step, 499_999)).verdict.tone).toBe('healthy');
  expect(waitView(stepAt(job.step, 600_000))).toEqual(waitView(job.step));
});

test('a busy job costs the same at any size, and one that changes all the time stays within the limit', () => {
  const busy = new ScriptedStep(1024, 16);
  for (let second = 0; second < 3; second++) {
    moveAll(busy);
    busy.advance();
  }
  expect(JSON.stringify(busy.step.history.at(-1)).length).toBeLessThan(300);

  const restless = new ScriptedStep(16);
  for (let second = 0; second < 100; second++) {
    for (const rank of restless.ranks)
      rank
        .movesOn(restless.clockMs)
        .recv(0)
        .with({ settings: ['x'.repeat(4000)] });
    restless.advance();
  }
  expect(JSON.stringify(restless.step.history).length).toBeLessThan(limits.historyLength + 1000);
  expect(restless.step.history.length).toBeGreaterThan(40);
});

test('a connection event is in the history once, when it was first seen, and not in an earlier moment', () => {
  const job = new ScriptedStep(2);
  const ring = (...tids: number[]) =>
    job.rank(0).with({ connections: tids.map((tid) => eventOf('connected', { tid, peer: 1 })) });
  for (const tids of [
    [1, 2],
    [1, 2],
    [2, 3, 4],
  ]) {
    ring(...tids);
    job.advance();
  }
  expect(job.step.history.map(({ events }) => events.map(({ tid }) => tid))).toEqual([[1, 2], [], [3, 4]]);
  expect(rankView(stepAt(job.step, 2000), 0)?.detail?.connections).toHaveLength(2);
});

test('output is as it was', () => {
  const job = new ScriptedStep(2).apply({ type: 'output', output: { end: 4, text: 'one\n' } }).advance();
  job.apply({ type: 'output', output: { end: 8, text: 'one\ntwo\n' } }).advance();
  expect(stepAt(job.step, 1000).run.output).toEqual({ end: 4, text: 'one\n' });
});

test('the time in which no hub listened shows as unknown', () => {
  const job = new ScriptedStep(2).advance().advance();
  job.run = readRecording(writeRecording(job.run));
  const recorder = new HistoryRecorder(job.silence('n0').step);
  job.apply({ type: 'history', step: '0', entry: recorder.next(0) });
  job.clockMs = 60_000;
  job.report().apply({ type: 'history', step: '0', entry: recorder.next(250) });
  expect(timelineView(job.step).steps.slice(2)).toMatchObject([
    { atMs: 2001, counts: { unknown: 2 } },
    { atMs: 60_000, counts: { computing: 2 } },
  ]);
});

test('an entry that comes again is passed over, and one of other ranks is refused', () => {
  const job = new ScriptedStep(2).advance();
  const [entry] = job.step.history;
  expect(job.apply({ type: 'history', step: '0', entry }).step.history).toHaveLength(1);
  expect(() => new ScriptedStep(1).apply({ type: 'history', step: '0', entry })).toThrow('outside its world');
});
