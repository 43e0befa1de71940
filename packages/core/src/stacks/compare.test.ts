import { expect, test } from 'vitest';
import { stepAt } from '../history/replay.ts';
import { readLog } from '../log/read-log.ts';
import { readRecording, writeRecording } from '../log/recording.ts';
import { limits } from '../model/limits.ts';
import type { Stack } from '../model/outside.ts';
import { applyEvent } from '../state/reducer.ts';
import { ScriptedStep } from '../testing/scripted-step.ts';
import { rankView } from '../views/rank-view.ts';
import { compareStacks } from './compare.ts';

/** From the outermost frame inwards, as `name:line` for the program's and a bare name for MPI's. */
function stackOf(clockMs: number, ops: number, ...threads: string[]): Stack {
  const frameOf = (word: string) => {
    const [name = '', line] = word.split(':');
    return { name, module: line ? 'app' : 'libmpi.so.40', source: line ? `app.c:${line}` : null };
  };
  const all = threads.map((path, tid) => ({ tid, frames: path.split(' ').map(frameOf).toReversed() }));
  return { rank: 0, ops, clockMs, threads: all, problem: null };
}

test('a rank that spins inside one MPI call is at the same place, whether or not the call is named', () => {
  const earlier = stackOf(1000, 7, 'main:3 MPI_Recv opal_progress');
  for (const path of ['main:3 MPI_Recv poll_one', 'main:3 poll_one'])
    expect(compareStacks(earlier, stackOf(6000, 7, path))).toMatchObject({
      threads: [{ common: ['main (app.c:3)', 'MPI_Recv'], isSame: true }],
      sentence: expect.stringMatching(/5 s apart, are at the same place\. No MPI call.*but also a loop/),
    });
});

test('the same place with calls between is no single wait, unless another thread made them', () => {
  const sentenceOf = (...threads: string[]) =>
    compareStacks(stackOf(0, 7, ...threads), stackOf(1, 9, ...threads)).sentence;
  expect(sentenceOf('main:3 MPI_Recv')).toContain('not one long wait');
  expect(sentenceOf('main:3 MPI_Recv', 'work:9')).toContain('or a wait in one thread');
});

test('stacks that differ give their common frames and the rest, in the order of time', () => {
  const comparison = compareStacks(
    stackOf(9, 0, 'main:3 solve:8', 'work:9'),
    stackOf(1, 0, 'main:3 solve:7 norm:2'),
  );
  expect(comparison.threads).toMatchObject([
    {
      common: ['main (app.c:3)'],
      earlier: ['solve (app.c:7)', 'norm (app.c:2)'],
      later: ['solve (app.c:8)'],
    },
    { common: [], earlier: null, later: ['work (app.c:9)'] },
  ]);
  expect(comparison.sentence).toMatch(/differ in 2 of 2 threads, so the rank ran\. Two samples cannot tell/);
});

test('two places in one function with no source lines differ, by their offsets', () => {
  const at = (offset: number): Stack => ({
    ...stackOf(offset, 7),
    threads: [{ tid: 0, frames: [{ name: 'main', module: 'app', source: null, offset }] }],
  });
  expect(compareStacks(at(16), at(32)).threads).toMatchObject([
    { earlier: ['main, app+0x10'], later: ['main, app+0x20'], isSame: false },
  ]);
  expect(compareStacks(at(16), at(16)).threads).toMatchObject([{ common: ['main (app)'], isSame: true }]);
});

test("a deep stack that lacks its middle is at the same place, however many frames MPI's insides took", () => {
  const isSame = (...paths: [string, string]) =>
    compareStacks(stackOf(0, 7, paths[0]), stackOf(1, 7, paths[1])).threads[0]?.isSame;
  const cut = 'main:3 …:0 solve:7 MPI_Recv opal_progress';
  expect(isSame(cut, 'main:3 …:0 step:5 solve:7 MPI_Recv')).toBe(true);
  expect(isSame(cut, 'main:3 run:4 step:5 solve:7 MPI_Recv')).toBe(true);
  expect(isSame(cut, 'main:3 …:0 step:5 solve:8 MPI_Recv')).toBe(false);
  expect(isSame(cut, 'main:3 MPI_Recv')).toBe(false);
});

test.for<Partial<Stack>>([
  { problem: 'it has ended' },
  { missing: { frames: 'Python', reason: 'no py-spy' } },
])('a stack with %o is not compared', (lack) => {
  expect(compareStacks(stackOf(0, 1, 'main:3'), { ...stackOf(1, 1, 'main:4'), ...lack })).toMatchObject({
    threads: [],
    sentence: expect.stringContaining('cannot be compared'),
  });
});

const take = (job: ScriptedStep, stack: Stack) =>
  job.apply({ type: 'samples', step: '0', host: 'n0', summaries: [], details: [], stacks: [stack] });

test('a rank keeps its first stack and its latest ones, in a recording, a log that is read twice and the past', () => {
  const job = new ScriptedStep(1).advance();
  for (let line = 1; line <= 12; line++) take(job, stackOf(job.clockMs, 0, `main:${line}`)).advance();
  const copy = readRecording(writeRecording(job.run));
  for (const event of readLog(job.run, 0)) applyEvent(copy, event);

  for (const step of [job.step, copy.steps.get('0')!]) {
    expect(rankView(step, 0)?.stackTimes).toEqual([1, 6, 7, 8, 9, 10, 11, 12].map((second) => second * 1000));
    expect(rankView(step, 0, { stackMs: 12_000, againstMs: 1000 })?.comparison?.threads).toMatchObject([
      { earlier: ['main (app.c:1)'], later: ['main (app.c:12)'] },
    ]);
    expect(rankView(step, 0, { stackMs: 2000, againstMs: 1000 })?.comparison).toBeNull();
    expect(rankView(stepAt(step, 8000), 0)).toMatchObject({
      stackTimes: [1000, 6000, 7000],
      stack: { rows: [{ label: 'main (app.c:7)' }] },
    });
  }
});

test('a stack that is taken in the first second of a wait still describes that wait in the past', () => {
  const job = new ScriptedStep(1).advance();
  const { summary } = job.rank(0).movesOn(job.clockMs).recv(0);
  take(job, stackOf(job.clockMs, summary.ops, 'main:3 MPI_Recv'))
    .advance(250)
    .advance()
    .advance();
  expect(rankView(stepAt(job.step, 2250), 0)?.stack?.isCurrent).toBe(true);
});

test('the earlier stacks of a step are bounded by their frames, and the oldest go', () => {
  const job = new ScriptedStep(1100).report();
  const deep = stackOf(0, 0, 'solve:1 '.repeat(limits.stackFrames).trim());
  for (const clockMs of [1, 2, 3])
    for (let rank = 0; rank < 1100; rank++) take(job, { ...deep, rank, clockMs });
  expect(job.step.earlierStacks.all.size).toBe(limits.earlierStackFrames / limits.stackFrames);
  expect([0, 1099].map((rank) => rankView(job.step, rank)?.stackTimes)).toEqual([
    [2, 3],
    [1, 2, 3],
  ]);
});
